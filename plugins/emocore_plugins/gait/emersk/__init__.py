"""`gait` with `architecture: emersk`: a 3-D CNN and an LSTM on body masks."""
