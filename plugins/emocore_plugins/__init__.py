"""The plugins that ship with emocore. They use only the API that any other plugin has."""
