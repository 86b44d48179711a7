"""How the keypoints of a record's `skeleton` join up."""

# The head's keypoints are left out, so that a drawn face stays visible.
COCO_BONES = (
    (5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12), (11, 12), (11, 13), (13, 15), (12, 14), (14, 16),
)  # fmt: skip
