hand-landmarks:
  summary: MediaPipe Hands (lite), 21 points on a hand
  source: {wheel: mediapipe==0.10.21, folder: mediapipe/modules/hand_landmark}
  files:
    hand_landmark_lite.tflite: 048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6
  licence: Apache-2.0 (Google)
  commercial_use: true
  training_data: Google's own photos
  preprocessing: upright 224-pixel RGB crop, twice the hand, from 0 to 1
