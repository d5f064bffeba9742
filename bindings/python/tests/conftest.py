import os

# The servers that the tests start should buffer their prints, as they do by default.
os.environ.pop("PYTHONUNBUFFERED", None)
