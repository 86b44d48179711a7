import math
import unicodedata

import numpy as np
import pytest
from scipy.io import savemat

from emocore.datasets.layouts import read_dataset
from emocore.errors import UsageError
from tests.training.toys import RED, picture


def test_class_names_are_kept_as_typed_and_spellings_merge(tmp_path, save):
    decomposed = unicodedata.normalize("NFD", "Überrascht")
    for name in ["train/Very happy/1", "train/Very happy/2", "test/very  happy /3", f"train/{decomposed}/4"]:
        save(f"data/{name}.png", picture(RED))
    save("data/unsorted/6.png", picture(RED))
    save("data/__MACOSX/train/5.png", picture(RED))
    (tmp_path / "data/train/Very happy/Thumbs.db").write_text("x")
    dataset = read_dataset(tmp_path / "data")
    assert dataset.space().classes == ("Very happy", "Überrascht")
    assert [one.split for one in dataset.examples] == ["test", "train", "train", "train"]


def test_folders_inside_a_class_are_subjects(tmp_path, save):
    for label in ("calm", "tense"):
        for subject in ("Ann", "Bo", "Cy"):
            save(f"data/unpacked/{label}/{subject}/1.png", picture(RED))
    assert [one.subject for one in read_dataset(tmp_path / "data").examples] == ["ann", "bo", "cy"] * 2


def test_csv_and_jsonl_say_the_same(manifest):
    table = manifest(
        "Study 3",
        "File;x1;y1;x2;y2;Subject;Labels;Start;End;Valence",
        'clips\\a.mp4;1;2;30;40,5;P1;"calm, bored";0:02;1:00,5;6,5',
        "b.jpg;;;;;;;;;NA",
    )
    lines = manifest(
        '{"file": "clips/a.mp4", "box": [1, 2, 30, 40.5], "subject": "p1", "labels": ["calm", "bored"], "start": 2, '
        '"end": 60.5, "valence": 6.5}',
        '{"file": "b.jpg", "labels": []}',
        name="labels.jsonl",
    )
    for dataset in map(read_dataset, (table, lines)):
        clip, photo = dataset.examples
        assert dataset.multiple
        assert (clip.file, clip.box, clip.subject) == (table.parent / "clips/a.mp4", (1, 2, 30, 40.5), "p1")
        assert (clip.labels, clip.start_s, clip.end_s, clip.ratings) == (("calm", "bored"), 2, 60.5, {"valence": 6.5})
        assert (photo.labels, photo.box, photo.end_s, photo.ratings) == ((), None, math.inf, {})


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["file,mood", "a.jpg,calm"], "--labels"),
        (["file,label", "a.jpg,0.35"], "line 2.*--ratings label"),
        (["file,label,x1,y1,x2,y2", "a.jpg,calm,50,50,20,20"], "line 2.*far corner"),
        (["file,label,start,end", "a.mp4,calm,5,2"], "line 2.*end after"),
        (["file,label,split", "a.jpg,calm,train", "b.jpg,calm,"], "line 3.*split is missing"),
        (["file,valence", "a.jpg,high"], "line 2.*number"),
        (["name,label", "a.jpg,calm"], "header line"),
    ],
)
def test_a_bad_manifest_names_its_fault(manifest, lines, cause):
    with pytest.raises(UsageError, match=cause):
        read_dataset(manifest(*lines))


def test_fer_and_its_votes(manifest):
    pixels = " ".join(map(str, np.arange(48 * 48) % 256))
    original = manifest("emotion,pixels,Usage", f"3,{pixels},Training", f"6,{pixels},PrivateTest", name="fer2013.csv")
    votes = manifest(
        "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF",
        "Training,fer0.png,4,4,0,0,0,0,0,2,0,0",
        "PrivateTest,fer1.png,2,0,0,8,0,0,0,0,0,0",
        name="fer2013new.csv",
    )
    first, second = read_dataset(original).examples
    assert (first.labels, first.split, first.face[1, 0], second.labels) == (("happy",), "train", 48, ("neutral",))
    assert [(one.labels, one.split) for one in read_dataset(votes).examples] == [(("sad",), "test")]


def test_emotic_as_csv(manifest):
    path = manifest(
        "Index,Folder,Filename,Image Size,BBox,Categorical_Labels,Continuous_Labels,Gender,Age",
        '0,mscoco/images,a.jpg,"[30, 40]","[1, 2, 20, 30]","[\'Peace\', \'Doubt/Confusion\']","[3, nan, 6]",Male,Kid',
        name="val.csv",
    )
    (one,) = read_dataset(path).examples
    assert (one.labels, one.ratings) == (("Peace", "Doubt/Confusion"), {"valence": 3, "dominance": 6})
    assert (one.file, one.box, one.split) == (path.parent / "mscoco/images/a.jpg", (1, 2, 20, 30), "val")


def test_emotic_as_matlab_structs(tmp_path):
    rated = {"valence": 6, "arousal": np.nan, "dominance": 4}
    lone = {
        "body_bbox": [1, 2, 3, 4],
        "annotations_categories": {"categories": "Peace"},
        "annotations_continuous": rated,
    }
    both = np.array(["Fear", "Pain"], object)
    judged = {"body_bbox": [5, 6, 7, 8], "combined_categories": both, "combined_continuous": rated, "gender": "Female"}
    photo = {"filename": "a.jpg", "folder": "mscoco/images"}
    (tmp_path / "emotic/mscoco/images").mkdir(parents=True)
    (path := tmp_path / "Annotations/Annotations.mat").parent.mkdir()
    savemat(path, {"train": [photo | {"person": lone}] * 2, "test": photo | {"person": [judged, judged]}})
    examples = read_dataset(path).examples
    assert [(one.split, one.labels) for one in examples] == [("train", ("Peace",))] * 2 + [
        ("test", ("Fear", "Pain"))
    ] * 2
    assert (examples[0].ratings, examples[2].attributes) == ({"valence": 6, "dominance": 4}, {"gender": "Female"})
    assert examples[0].file == tmp_path / "emotic/mscoco/images/a.jpg"
