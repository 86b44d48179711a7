# Model-labelled, from contact sheets of the eyes.

# Frames, first to last, in which the lids cover the pupils. Every other frame is open, but for the `unclear` ones and
# the one on each side of a closure. People are listed from the picture's left.
eyes:
  speaking/cremad_ang.mp4: [{}]
  speaking/cremad_dis.mp4: [{}]
  speaking/cremad_fea.mp4: [{shut: [[2, 3]]}]
  speaking/cremad_hap.mp4: [{shut: [[6, 8]]}]
  speaking/cremad_neu.mp4: [{shut: [[9, 10]]}]
  speaking/cremad_sad.mp4: [{shut: [[7, 8]]}]
  speaking/grid_bbaf2n.mp4: [{shut: [[43, 44], [50, 53]]}]
  speaking/grid_brbk7n.mp4: [{shut: [[21, 22]]}]
  speaking/grid_lbax4n.mp4: [{shut: [[28, 29]]}]
  speaking/grid_lbbc2a.mp4: [{}]
  speaking/grid_lrwp9a.mp4: [{unclear: [[36, 40], [65, 74]]}]
  emotion/ravdess_01-01-08-02-01-01-19.mp4: [{shut: [[3, 5], [14, 20], [30, 36], [43, 47], [57, 65], [72, 75]]}]
  emotion/pexels_crying_to_smiling.mp4:
    - shut: [[18, 139], [153, 153], [248, 248], [288, 288], [386, 387], [443, 471]]
      unclear: [[0, 17], [202, 202], [425, 442]]
  people/intel_two_faces.mp4:
    - shut: [[8, 8], [19, 20], [28, 28], [37, 37], [49, 50]]
    - shut: [[42, 43]]

# Rows of MTFL's test split, by where the irises sit between the corners of the eyes. Of 200 faces, these were plain.
gaze:
  left: [42, 76, 81, 115, 125, 163, 173, 181, 183, 203, 237, 243, 318, 328, 370, 399, 412]
  right: [32, 35, 89, 102, 153, 193, 208, 211, 216, 238, 241, 290, 301, 307, 308, 345, 346, 366, 386, 388, 390, 403, 429, 438]
  ahead: [0, 6, 15, 18, 45, 54, 88, 93, 96, 129, 186, 198, 231, 246, 255, 276, 279, 297, 309, 378, 387, 402, 417, 420]
  shut: [1, 195, 219, 278, 336, 426]
