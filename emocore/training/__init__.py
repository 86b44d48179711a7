"""Training and evaluation on users' data, the trained model folder, and the pieces that recipes share.

A pipeline imports `stored`, `provenance`, `heads`, `fusing` and `space`, so those import neither the pipeline nor
anything slow.
"""
