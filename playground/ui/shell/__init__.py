"""The frame of the window: its panes, its sidebar and its clock."""
