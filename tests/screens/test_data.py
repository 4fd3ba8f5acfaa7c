async def test_a_sample_opens_on_its_cells(drive, snapshot):
    async with drive(file="churn") as user:
        assert user.text() == snapshot
