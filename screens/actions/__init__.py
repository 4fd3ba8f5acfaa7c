"""The dialogs that open from any screen: open, predict and export."""
