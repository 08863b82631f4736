"""Reading the user's data as people really save it. `files.read_data` is the way in."""
