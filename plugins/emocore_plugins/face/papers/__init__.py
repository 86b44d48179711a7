"""The face networks of the papers, which `face.architecture` selects."""
