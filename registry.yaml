# What code cannot know about each model, and the presets. `emocore models` prints it.
models:
  blazeface:
    summary: BlazeFace (full range, sparse), which finds faces
    source: {wheel: mediapipe==0.10.21, folder: mediapipe/modules/face_detection}
    files:
      face_detection_full_range_sparse.tflite: 2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1
    licence: Apache-2.0 (Google)
    commercial_use: true
    training_data: Google's own photos
    preprocessing: 192-pixel RGB tiles, from -1 to 1

  face-mesh:
    summary: Face Mesh, 468 points on a face
    source: {wheel: mediapipe==0.10.21, folder: mediapipe/modules/face_landmark}
    files:
      face_landmark.tflite: 1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814
    licence: Apache-2.0 (Google)
    commercial_use: true
    training_data: Google's own photos
    preprocessing: upright 192-pixel RGB crop, 1.5 times the face, from 0 to 1

  iris:
    summary: MediaPipe Iris, 71 points round an eye and 5 on its iris
    source: {wheel: mediapipe==0.10.21, folder: mediapipe/modules/iris_landmark}
    files:
      iris_landmark.tflite: d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f
    licence: Apache-2.0 (Google)
    commercial_use: true
    training_data: Google's own photos
    preprocessing: upright 64-pixel RGB crop of an eye, from 0 to 1

  blazepose:
    summary: BlazePose (full), 33 joints and a body mask
    source: {wheel: mediapipe==0.10.21, folder: mediapipe/modules/pose_landmark}
    files:
      pose_landmark_full.tflite: e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f
    licence: Apache-2.0 (Google)
    commercial_use: true
    training_data: Google's own photos
    preprocessing: upright 256-pixel RGB crop about the hips, black beyond the person's box, from 0 to 1

  detr:
    summary: DETR with a ResNet-50, which finds people
    source: {hub: facebook/detr-resnet-50, revision: 1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b}
    files:
      model.safetensors: 830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81
      config.json: e7bcf3992363f27717a863f14b193140ad2e41d4338ee012730e58a92cae17e6
    licence: Apache-2.0 (Meta); some of its training photos are non-commercial
    commercial_use: false
    training_data: COCO 2017 (Lin et al. 2014), after ImageNet
    preprocessing: RGB at a long side of 320 to 512 pixels, with ImageNet's mean and spread

  face-base:
    summary: The face network after its first stage, on FER alone; `face` starts from it, and MCAER-Net stands on it
    source: {bundled: emocore_plugins.face/weights}
    files:
      base.safetensors: 25f6846880b995325a5879d350c1083d33cf539048ba9be6fb8fe1bc1e29a660
    licence: research use only, as its training images are
    commercial_use: false
    training_data: >-
      FER-2013 (Carrier and Courville; Goodfellow et al. 2013) with the FER+ votes (Barsoum et al. 2016); patches of
      OASIS (Kurdi, Lozano and Banaji 2017) as things that cover a face
    labels: the 7 basic emotions
    preprocessing: 48-pixel grey crop, set upright and framed by the face mesh as FER-2013 is framed
    recipe: emocore train --recipe face-base DATA -o MODEL

  face:
    summary: Residual CNN for facial expression, with an output for unreadable faces
    source: {bundled: emocore_plugins.face/weights}
    files:
      face.safetensors: a000f149390b5936b295f398116c6adad5842c932d39c1477a43ec714916e38e
    licence: research use only, as its training images are
    commercial_use: false
    training_data: >-
      That of `face-base`; Natural Human Face Images (Vaidya); ExpW (Zhang, Luo, Loy and Tang 2016); MTFL (the same authors,
      2014); MPLab GENKI-4K; 6 Human Emotions (Mohamed); DiffusionFER (Kim and Kang); Pointing'04 (Gourier, Hall and Crowley
      2004); Face-Mask-Detection (Chandrika Deb). Where a set names no emotion, or only rules some out, the choice is
      model-labelled by `face-base`.
    labels: the 7 basic emotions
    preprocessing: 48-pixel grey crop, set upright and framed by the face mesh as FER-2013 is framed
    score: 89.0% on the FER+ test faces with a clear label (majority class 36.8%); 58.8% balanced on Natural Human Face Images (chance 14.3%)
    recipe: emocore train --recipe face DATA -o MODEL

  face-calibration:
    summary: The face network's framing and calibration, the head pose's correction, and valence and arousal
    source: {bundled: emocore_plugins.face/weights}
    files:
      calibration.safetensors: 391f5b5c7d13bf49de1c72cbe7d97e055e9077b20ed171b72a1925c87d547111
    licence: research use only, as its training images are
    commercial_use: false
    training_data: validation faces of the sets behind `face`; GENKI-4K's and Pointing'04's angles; DiffusionFER's ratings
    labels: the 7 basic emotions; valence and arousal
    preprocessing: the face network's logits
    score: calibration error 0.024 on the FER+ test faces
    recipe: emocore train --recipe face-calibration DATA -o MODEL

  face-geometry:
    summary: Linear model on the shape of the face mesh; much weaker than `face`, and free of research-only data
    source: {bundled: emocore_plugins.face/weights}
    files:
      geometry.safetensors: fdd6eba7da237a82121d18d52367e6873c485d94deab29c4d71e790a871ee912
    licence: Apache-2.0
    commercial_use: true
    training_data: DiffusionFER (Kim and Kang, CC0), synthetic faces
    labels: the 7 basic emotions; valence and arousal
    preprocessing: 38 points of the mesh, turned to the front and scaled by the face's width
    recipe: emocore train --recipe face-geometry DATA -o MODEL

  movements:
    summary: Linear models for the smile, the brows and a covered mouth, and corrections for the head's turn
    source: {bundled: emocore_plugins.movements/weights}
    files:
      movements.safetensors: 4a2b3182bf707b3f04900236a28e8a808155dd69474588705504fb72b1f87a6d
    licence: research use only, as its training images are
    commercial_use: false
    training_data: >-
      MPLab GENKI-4K; FER-2013 (Carrier and Courville; Goodfellow et al. 2013) with the FER+ votes (Barsoum et al. 2016);
      Pointing'04 (Gourier, Hall and Crowley 2004); Face-Mask-Detection (Chandrika Deb)
    labels: smile, raised brows, lowered brows
    preprocessing: points and gradient histograms of the mouth and of the brows, turned to the front by the face mesh
    score: AUROC 0.98 for the smile on GENKI-4K's test faces; 0.88 and 0.84 for raised and lowered brows on FER+'s (chance 0.5)
    recipe: emocore train --recipe movements DATA -o MODEL

  movements-speech:
    summary: Linear model that tells speech from the movement of the mouth
    source: {bundled: emocore_plugins.movements/weights}
    files:
      speech.safetensors: 919a0e2b278e368378339185ae0f9aceec0d125b9b1d12d4c816a7d0473dd3c6
    licence: research use only, as its training videos are
    commercial_use: false
    training_data: >-
      GRID (Cooke et al. 2006) and CREMA-D (Cao et al. 2014), labelled by their sound; as silent faces, MPLab GENKI-4K and
      a video each by Intel and Wolfgang Langer
    labels: speaking
    preprocessing: the last 0.8 seconds of the mouth's points and pixels, at 25 frames a second
    score: 89% of frames agree with the sound, on speakers held out in turn (never speaking 55%)
    recipe: emocore train --recipe movements-speech DATA -o MODEL

  face-siglip:
    summary: Words for each emotion, and for a covered face, as SigLIP vectors
    source: {bundled: emocore_plugins.face/weights}
    files:
      siglip.safetensors: e0cf9fa683c0bf7b85ffc66902ee54a90a33e8b891f557210cfebfc5d450a5d7
    licence: Apache-2.0
    commercial_use: true
    training_data: model-written prompts; the mean ratings of DiffusionFER (Kim and Kang, CC0)
    labels: the 7 basic emotions; valence and arousal
    preprocessing: SigLIP's embedding of the upright face in grey, and the scores of `face_geometry`
    recipe: emocore train --recipe face-siglip DATA -o MODEL

  posture:
    summary: Four small networks on EMERSK's 24 measurements and the skeleton's joints and bones
    source: {bundled: emocore_plugins.posture/weights}
    files:
      posture.safetensors: 363a3821a3cebae93a11f8c65316f85717ef00561e52cc75fcd0f49b276b43be
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: >-
      EMOTIC's labels (Kosti et al. 2019) with COCO's keypoints (Lin et al. 2014), and estimated poses of the people behind
      `body`, some of them model-labelled
    labels: EMOTIC's 26 categories; valence, arousal and dominance; the 7 basic emotions
    preprocessing: the visible ones of COCO's 17 keypoints, in torso lengths
    score: mAP 21.9 on the EMOTIC test skeletons, where the prior gives 17.0
    recipe: emocore train --recipe posture DATA -o MODEL

  gait:
    summary: Small networks that find walking and its cadence, arm swing, stride and head height, and a linear step to emotion
    source: {bundled: emocore_plugins.gait/weights}
    files:
      gait.safetensors: 6964a52a14329ad2483fa26781a11c9f5cf6b6115f6d6b9b0add2cbb6a3c4ee0
    licence: non-commercial research use only, as its training data is
    commercial_use: false
    training_data: >-
      Emotion-Gait (Bhattacharya et al. 2020); to tell walking, also Bandai Namco Research's motion data (2022, CC BY-NC 4.0)
      and 100STYLE (Mason et al. 2022, CC BY 4.0); all seen through simulated cameras
    labels: angry, happy, sad and neutral
    preprocessing: 1.1 to 3 seconds of 2-D joints at up to 10 a second, in body sizes
    score: >-
      54.5% balanced accuracy on simulated noisy views of held-out actors, where chance is 25%; 41.4% under the everyday
      shares that it assumes by default
    recipe: emocore train --recipe gait DATA -o MODEL

  siglip:
    summary: SigLIP (base, 16-pixel patches), which embeds scenes and people's crops
    source: {hub: google/siglip-base-patch16-224, revision: 7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed}
    files:
      model.safetensors: 2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8
      config.json: cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688
      spiece.model: 1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec
    part: {prefix: vision_model., sha256: 365731d54eb6bb9f10e943e9175a210e6fe385eadd2b4898c1914693e9f28c03}
    licence: Apache-2.0 (Google)
    commercial_use: true
    training_data: WebLI, English pairs of pictures and text (Zhai et al. 2023)
    preprocessing: RGB squeezed to 224 by 224 pixels, from -1 to 1

  context:
    summary: Linear head on SigLIP's embedding of the scene, with the people's boxes filled in
    source: {bundled: emocore_plugins.context/weights}
    files:
      context.safetensors: 2b863ea3e59a8d5c68e0d88c6815319801faea1adb692829d1020ab09cc26452
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: the surroundings of the people behind `body`, some of them model-labelled, and model-written prompts
    labels: EMOTIC's 26 categories; valence, arousal and dominance; happy against neutral
    preprocessing: the whole picture, each person's box filled with the mean colour of the rest
    score: mAP 33.8 on 112 EMOTIC validation people, where random scores give 25.9
    recipe: emocore train --recipe context DATA -o MODEL

  body:
    summary: Linear head on SigLIP's embedding of a person's crop
    source: {bundled: emocore_plugins.context/weights}
    files:
      body.safetensors: 7e5a54f71e7eed0a1453c4f5f4a132819ab9ed0b647226cc83f594cce88e4a94
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: >-
      6 Human Emotions (Mohamed); EMOTIC (Kosti et al. 2019) in COCO's photos (Lin et al. 2014); WIDER FACE (Yang et al. 2016);
      OASIS (Kurdi, Lozano and Banaji 2017); Natural Human Face Images (Vaidya); MPLab GENKI-4K; MTFL (Zhang, Luo, Loy and
      Tang 2014); Pointing'04 (Gourier, Hall and Crowley 2004); model-written prompts. WIDER's and OASIS's people are
      model-labelled, and so is the choice where a label leaves several emotions open.
    labels: the 7 basic emotions; EMOTIC's 26 categories; valence, arousal and dominance
    preprocessing: the person's box, with a tenth added on every side
    score: >-
      85.7% balanced accuracy on 129 test portraits, and 56.1% with their faces covered, where chance is 20%; mAP 34.3 on 112
      EMOTIC validation people, where random scores give 25.9
    recipe: emocore train --recipe body DATA -o MODEL

  pool:
    summary: How much `pool` trusts face, posture, context and body, for each target
    source: {bundled: emocore_plugins.fusion/weights}
    files:
      pool.safetensors: 8afe4b443345e9e6ce1478f385dfe5e3ebc4a375217594cbb6d437d456ec1afd
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: held-out readings of the people behind `body`, some of them model-labelled
    labels: EMOTIC's 26 categories; valence, arousal and dominance; the 7 basic emotions
    preprocessing: the modalities' evidence
    score: mAP 35.4 on 112 EMOTIC validation people, where the best single modality gives 34.3
    recipe: emocore train --recipe pool DATA -o MODEL

  adaptive:
    summary: Small networks that weigh face, posture, context and body for each person, after MCAER-Net
    source: {bundled: emocore_plugins.fusion/weights}
    files:
      adaptive.safetensors: 8b12b23b7d0c478580835bc2a739709cd94bdbbd11e8e775caf70b5caf8b26a5
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: held-out readings of the people behind `body`, some of them model-labelled
    labels: EMOTIC's 26 categories; valence, arousal and dominance; the 7 basic emotions
    preprocessing: each modality's own answers and 16 principal components of its features
    score: mAP 35.4 on 112 EMOTIC validation people, where the best single modality gives 34.3
    recipe: emocore train --recipe adaptive DATA -o MODEL

  concat:
    summary: Small networks on the concatenated face, posture, context and body, after EMERSK
    source: {bundled: emocore_plugins.fusion/weights}
    files:
      concat.safetensors: e8c9999450b28f7465962527c1af1d27d89ea95fb1559d29b894a8ebf9b0a0dc
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: held-out readings of the people behind `body`, some of them model-labelled
    labels: EMOTIC's 26 categories; valence, arousal and dominance; the 7 basic emotions
    preprocessing: each modality's own answers and 16 principal components of its features
    score: mAP 35.5 on 112 EMOTIC validation people, where the best single modality gives 34.3
    recipe: emocore train --recipe concat DATA -o MODEL

  resnet18:
    summary: ResNet-18, on which the networks of PERI, MCAER-Net and EMERSK's posture stand
    source: {hub: timm/resnet18.a1_in1k, revision: 491b427b45c94c7fb0e78b5474cc919aff584bbf}
    files:
      model.safetensors: 80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612
    licence: Apache-2.0 (Wightman); its training photos are for non-commercial research
    commercial_use: false
    training_data: ImageNet-1k (Russakovsky et al. 2015)
    preprocessing: RGB, with ImageNet's mean and spread

  peri:
    summary: PERI's Cont-In blocks and last layers, on two frozen ResNet-18 streams
    source: {bundled: emocore_plugins.peri/weights}
    files:
      peri.safetensors: f9c74ce39f732ad3c40ddf64e3bac15b77b14ebd4d73dd72425fd85bbaad61b2
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: 733 people of EMOTIC (Kosti et al. 2019) in COCO's photos (Lin et al. 2014)
    labels: EMOTIC's 26 categories; valence, arousal and dominance
    preprocessing: the whole picture at 224 pixels; the person's box at 128, with each pixel's distance from a landmark
    score: mAP 29.5 on 112 EMOTIC validation people, where 95% of random scores stay under 28.0
    recipe: emocore train --recipe peri DATA -o MODEL

  mcaer:
    summary: MCAER-Net's face, context and body streams and their adaptive fusion, on a frozen ResNet-18
    source: {bundled: emocore_plugins.mcaer/weights}
    files:
      mcaer.safetensors: 57e50732f6f7421005427d54df1cfdb53ac9bf187f026b615194eef6a84aed70
    licence: non-commercial research, as its training data is
    commercial_use: false
    training_data: >-
      6 Human Emotions (Mohamed); EMOTIC (Kosti et al. 2019) in COCO's photos (Lin et al. 2014); people in WIDER FACE
      (Yang et al. 2016) and OASIS (Kurdi, Lozano and Banaji 2017), model-labelled; the faces of Natural Human Face Images
      (Vaidya), GENKI-4K (MPLab), MTFL (Zhang et al. 2014) and Pointing'04 (Gourier et al. 2004), model-labelled in part
    labels: the 7 basic emotions; EMOTIC's 26 categories; valence, arousal and dominance
    preprocessing: the face at 96 pixels; the picture with that face black, in 237 by 133; the masked body at 256
    score: >-
      65.4% balanced accuracy on 129 test portraits, where chance is 20%; mAP 33.8 on 112 EMOTIC validation people, where
      95% of random scores stay under 28.0
    recipe: emocore train --recipe mcaer DATA -o MODEL

  face-emersk:
    summary: EMERSK's two-stream attention network for faces
    source: {bundled: emocore_plugins.face/weights}
    files:
      face-emersk.safetensors: 24955bd8d12cc00c9516863ac578f3c1a02fc4377fd4b434ebe72948a327931c
    licence: research use only, as its training images are
    commercial_use: false
    training_data: FER-2013 with its original labels (Carrier and Courville; Goodfellow et al. 2013)
    labels: the 7 basic emotions
    preprocessing: 48-pixel grey crop, framed as for `face`
    score: 70.7% on FER-2013's test faces with their original labels, where 95% of random answers stay under 15.2%
    recipe: emocore train --recipe face-emersk DATA -o MODEL

  face-group:
    summary: The group paper's face CNN, trained in balanced batches
    source: {bundled: emocore_plugins.face/weights}
    files:
      face-group.safetensors: 7de55f18e919c24f83741cb1d6284aa18e6866dff5609112c26eb830b1d72eb5
    licence: research use only, as its training images are
    commercial_use: false
    training_data: FER-2013 (Carrier and Courville; Goodfellow et al. 2013) with the FER+ votes (Barsoum et al. 2016)
    labels: positive, neutral, negative
    preprocessing: 64-pixel crop, framed as for `face`, made grey and scaled from its darkest to its brightest pixel
    score: 73.4% on FER+ test faces as three moods, where 95% of random answers stay under 34.8%
    recipe: emocore train --recipe face-group DATA -o MODEL

  posture-emersk:
    summary: EMERSK's posture network, on the 24 measurements and 100 features of a frozen ResNet-18
    source: {bundled: emocore_plugins.posture/weights}
    files:
      posture-emersk.safetensors: 99129d4c252e7e0317d65a7ba0c3c0ebdaf3c216e42c7ea74a73431c1cdfa4a9
    licence: non-commercial research, as its training data is
    commercial_use: false
    training_data: >-
      6 Human Emotions (Mohamed); EMOTIC (Kosti et al. 2019) in COCO's photos (Lin et al. 2014); people in WIDER FACE
      (Yang et al. 2016) and OASIS (Kurdi, Lozano and Banaji 2017), model-labelled
    labels: the 7 basic emotions; EMOTIC's 26 categories; valence, arousal and dominance
    preprocessing: the person's box at 128 pixels, with the face filled in the mean colour of the rest
    score: >-
      34.2% balanced accuracy on the 68 of 129 test portraits that it reads, where chance is 20%; mAP 31.2 on 92 EMOTIC
      validation people, where 95% of random scores stay under 30.6
    recipe: emocore train --recipe posture-emersk DATA -o MODEL

  gait-emersk:
    summary: EMERSK's 3-D CNN and four-layer LSTM for gait
    source: {bundled: emocore_plugins.gait/weights}
    files:
      gait-emersk.safetensors: 33641251fcf1e1c5ba4c41a11af01e30acae0b5756a12ea70529ed10259af54d
    licence: non-commercial research use only, as its training data is
    commercial_use: false
    training_data: silhouettes rendered from Emotion-Gait (Bhattacharya et al. 2020)
    labels: angry, happy, sad and neutral
    preprocessing: 16 body masks at 10 a second, upright, centred and scaled to 32 pixels
    score: 59.4% balanced accuracy on rendered walks of held-out actors, where chance is 25%
    recipe: emocore train --recipe gait-emersk DATA -o MODEL

  statues:
    summary: SigLIP's embeddings of prompts for statues, mannequins and dolls, and for people
    source: {bundled: emocore_plugins.perception/weights}
    files:
      statues.safetensors: 75367c439fd05ba2095e86258fb8ae5b6a30638b7c9c3ba38eb4ca4ec476f1bd
    licence: Apache-2.0, as SigLIP is
    commercial_use: true
    training_data: none; the prompts are model-written
    preprocessing: the SigLIP embedding of a person's crop
    recipe: emocore train --recipe statues DATA -o MODEL

  scene-vocabulary:
    summary: Places, attributes and adjective-noun pairs, with the SigLIP embeddings of their prompts
    source: {bundled: emocore_plugins.scene/weights}
    files:
      vocabulary.safetensors: a4de9d479b177ef9b5a5866db53195e77b8b49b79cde2ab82595ae4eb27722d8
    licence: research use only, as the pictures that level its terms are
    commercial_use: false
    training_data: model-written terms and sentiments; the mean embedding of OASIS (Kurdi, Lozano and Banaji 2017) and of 190 photos of WIDER FACE (Yang et al. 2016); thresholds from 455 model-labelled photos
    labels: places, indoor or outdoor, attributes, adjective-noun pairs
    preprocessing: the SigLIP embedding of the whole picture
    score: 93.0% of the places and attributes that it names are right on held-out, model-labelled photos, where the best match gives 60.1%
    recipe: emocore train --recipe scene-vocabulary DATA -o MODEL

  group-network:
    summary: Bayesian network from scene tags and the faces' vote to a group's mood
    source: {bundled: emocore_plugins.group/weights}
    files:
      network.safetensors: f33179ef94a4984d7282a221af8780ac456d46a9ad5715b3fd997f9a1183b088
    licence: research use only, as its training images are
    commercial_use: false
    training_data: 190 photos of groups from WIDER FACE (Yang et al. 2016) with model-labelled moods, 150 of EMOTIC (Kosti et al. 2019) and 23 of OASIS (Kurdi, Lozano and Banaji 2017); smoothed towards a model-written mood for each tag
    labels: positive, neutral, negative
    preprocessing: each tag's degree, from the SigLIP embedding of the whole picture; the mean of the faces' scores
    score: 87.4% of its 190 photos of groups, cross-validated, where the majority class gives 39.5%
    recipe: emocore train --recipe group-network DATA -o MODEL

  anomaly:
    summary: The conflict between modalities above which a person is flagged
    source: {bundled: emocore_plugins.anomaly/weights}
    files:
      anomaly.safetensors: 97cf780c040cd9c5d1f778a1446a0a263a208a5709a68c91abc934e0f9c11bc2
    licence: non-commercial research and education, as EMOTIC is
    commercial_use: false
    training_data: readings of the validation people, with a readable face, of EMOTIC (Kosti et al. 2019) in COCO's photos (Lin et al. 2014)
    preprocessing: the scores of face, posture, context and body, each over its prior
    score: flags 0.7% of held-out people; AUROC 0.82 on faces put on other bodies
    recipe: emocore train --recipe anomaly DATA -o MODEL

presets:
  default:
    summary: Face, posture, gait, context and body, with the scene, the group and explanations
    modalities: [face, posture, gait, context, body]
    explainers: [scene, group, average, anomaly, explanation]

  fast:
    summary: Faces only, with no large model
    modalities: [face]
    explainers: [group, average, explanation]

  accurate:
    summary: The default, looking closer and more often
    modalities: [face, posture, gait, context, body]
    explainers: [scene, group, average, anomaly, explanation]
    options:
      faces: {tile: 192, hint: 0, most_zoom: 24, detect_every_s: 0.2, every_way: true}
      bodies: {size: 768, soonest_s: 0.1, latest_s: 0.5}
      body_embedding: {most_people: 32}

  permissive:
    summary: Only models whose weights and training data allow commercial use; slower and less accurate than `fast`
    modalities: [face_siglip]
    explainers: [group, average, explanation]
    options:
      pool: {fitted: false}
      group: {modality: face_siglip, method: faces}
