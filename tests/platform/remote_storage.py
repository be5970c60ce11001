from django.core.files.storage import FileSystemStorage, Storage


class RemoteStorage(Storage):
    """Like a bucket, it offers no local path to its files."""

    def __init__(self, location):
        folder = FileSystemStorage(location)
        for name in ("_open", "_save", "delete", "exists", "listdir", "size"):
            setattr(self, name, getattr(folder, name))
