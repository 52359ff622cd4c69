"""audio, pr-curve and embedding."""

import io
import shutil
import wave
from pathlib import Path

import numpy as np
import pytest
from tensorboard.util import tensor_util

from support import events as ev
from support.arrays import Written, noise, refusal, steps
from support.checkpoints import DATA, values_of
from support.dashboard import Dashboard

SCORES = ["pr-curve", DATA / "scores.npz", "--labels", "labels"]


def wav(samples, rate=8000):
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        out.writeframes(samples.astype("<i2").tobytes())
    return file.getvalue()


def sounds(tfev, *args):
    return {point.tag: point.value.audio for point in Written(tfev, "audio", *args).points}


def tree(top):
    return {path: path.is_file() and path.read_bytes() for path in Path(top).rglob("*")}


def test_tensorboard_shows_all_three(tfev, board, tmp_path):
    Path("speech.wav").write_bytes(wav(np.ones((50, 1))))
    Path("classes.txt").write_text("cat\ndog\n")
    tfev("audio", "speech.wav", "-o", "log/a")
    tfev(*SCORES, "--scores", "scores", "-o", "log/a")
    tfev("embedding", DATA / "module.pt", "--key", "head.weight", "--metadata", "classes.txt", "-o", "log/b")
    shutil.copytree(DATA / "pr-curve", "log/torch")
    dashboard = Dashboard(board("log"), tmp_path / "log")
    try:
        [(_, tag, shown)] = dashboard.audio()
        curves = {(run, tag): {**curve, "wall_time": 0} for run, tag, [curve] in dashboard.pr_curves()}
        [(run, name, files)] = dashboard.projector()
    finally:
        dashboard.close()

    assert tag == "speech"
    assert repr(Path("speech.wav").read_bytes()) in repr(shown)
    assert curves["a", "scores"] == curves["torch", "scores"]
    assert (run, name, files["metadata"]) == ("b", "head.weight:00000", b"cat\ndog\n")
    assert files["tensor"] == values_of("module.pt", "head.weight").astype("f4").tobytes()


class TestAudio:
    def test_a_wav_file_is_stored_as_it_is(self, tfev):
        content = wav(np.ones((70, 2)), 22050)
        Path("a.wav").write_bytes(content)
        sound = sounds(tfev, "a.wav")["a"]
        assert (sound.sample_rate, sound.num_channels, sound.length_frames) == (22050, 2, 70)
        assert (sound.encoded_audio_string, sound.content_type) == (content, "audio/wav")
        assert "tfev audio" in refusal(tfev, "histogram", "a.wav")

    def test_a_cut_file_is_refused_but_not_one_from_a_pipe(self, tfev):
        content = wav(np.ones((70, 1)))
        for size in [12, 30, 44, len(content) - 1]:
            assert "cut short" in refusal(tfev, "audio", "-", stdin=content[:size])
        Path("a.wav").write_bytes(content[:40] + b"\xff" * 4 + content[44:])
        assert sounds(tfev, "a.wav")["a"].length_frames == 70

    def test_shapes(self, tfev):
        x = np.arange(120, dtype="i2").reshape(3, 20, 2)
        np.savez(
            "a.npz", mono=x[0, :, 0], last=x[0], first=x[0].T, batch=x[..., 0], both=x.swapaxes(1, 2), no=1.0
        )
        expected = {"mono": x[0, :, :1], "last": x[0], "first": x[0]}
        expected |= {f"batch/{i}": x[i, :, :1] for i in range(3)} | {f"both/{i}": x[i] for i in range(3)}
        found = {
            tag: each.encoded_audio_string for tag, each in sounds(tfev, "a.npz", "--rate", 8000).items()
        }
        assert found == {tag: wav(samples) for tag, samples in expected.items()}

    def test_types(self, tfev):
        floats = noise(5000, 1) / 4
        np.savez(
            "a.npz", floats=floats, bytes=np.array([0, 128, 255], "u1"), wide=np.array([-1, 1 << 30], "i4")
        )
        found = {
            tag: each.encoded_audio_string for tag, each in sounds(tfev, "a.npz", "--rate", 8000).items()
        }
        assert found["floats"] == wav(floats.clip(-1, 1) * 32767)
        assert found["bytes"] == wav(np.array([[-32768], [0], [32512]]))
        assert found["wide"] == wav(np.array([[-1], [16384]]))
        assert (
            f"clipped {(abs(floats) > 1).sum()} samples"
            in Written(tfev, "audio", "a.npz", "--rate", 8000).err
        )

    @pytest.mark.parametrize(
        ("array", "options", "status", "said"),
        [
            ([0.5], [], 2, "give --rate"),
            ([np.nan], ["--rate", 8000], 3, "NaN"),
            ([1], ["--rate", 8000], 3, "int64"),
            (np.zeros((1, 1, 1, 1)), ["--rate", 8000], 3, "no array is a sound"),
        ],
    )
    def test_refusals(self, tfev, array, options, status, said):
        np.save("a.npy", array)
        assert said in refusal(tfev, "audio", "a.npy", *options, status=status)

    def test_steps_from_names_and_new_only(self, tfev):
        for step in [20, 100]:
            Path(f"step-{step}.wav").write_bytes(wav(np.ones((9, 1))))
            tfev("audio", *Path().glob("*.wav"), "--name", "speech", "--new-only", "-o", "run")
        assert steps("run") == {"speech": [20, 100]}


def curve_of(point):
    return tensor_util.make_ndarray(point.value.tensor).tolist()


class TestPrCurve:
    @pytest.mark.parametrize(
        ("tag", "options"),
        [
            ("scores", "--scores scores"),
            ("doubles", "--scores doubles"),
            ("eleven", "--scores scores --thresholds 11 --name eleven"),
        ],
    )
    def test_equals_the_one_of_torch(self, tfev, tag, options):
        [ours] = Written(tfev, *SCORES, *options.split()).points
        assert ours.value == next(point.value for point in ev.points(DATA / "pr-curve") if point.tag == tag)

    def test_float16_is_multiplied_as_numpy_does(self, tfev):
        scores = np.linspace(0, 1, 3000).astype("f2")
        np.savez("a.npz", y=np.ones(3000), p=scores)
        [point] = Written(tfev, "pr-curve", "a.npz", "--labels", "y", "--scores", "p").points
        assert curve_of(point)[0] == [(np.floor(scores * 126) >= i).sum() for i in range(127)]

    def test_a_table_with_a_step_for_each_row(self, tfev):
        table = "epoch,id,y,p\n9,a,True,1\n2,b,True,0.5\n2,c,False,0.6\n2,d,True,0.1\n"
        options = ["--labels", "y", "--scores", "p", "--thresholds", 3, "--step-col", "epoch"]
        early, late = Written(tfev, "pr-curve", "-", *options, stdin=table).points
        assert (early.step, late.step) == (2, 9)
        assert curve_of(early) == [
            [2, 1, 0],
            [1, 1, 0],
            [0, 0, 1],
            [0, 1, 2],
            [ev.f32(2 / 3), 0.5, 0],
            [1, 0.5, 0],
        ]

    @pytest.mark.parametrize(
        ("table", "said"),
        [
            ("y,p\n1,0.5\n0,-2.5\n", "-2.5 at index (1,), but a score"),
            ("y,p\n2,0.5\n", "but a label"),
            ("y,p\n1,nan\n", "nan at index"),
            ("y,p\n1,\n,0.5\n0,0.1\n", "only one of"),
            ('{"y": [1, 0], "p": [0.5]}', "the shape is (1,)"),
            ('{"y": [1], "q": [0.5]}', '--scores: there is no array of numbers "p"'),
        ],
    )
    def test_refusals(self, tfev, table, said):
        assert said in refusal(tfev, "pr-curve", "-", "--labels", "y", "--scores", "p", stdin=table)


class TestEmbedding:
    @pytest.fixture(autouse=True)
    def points(self, own_directory):
        np.save("e.npy", [[0.1, 2], [3, -4e-9]])

    def names(self):
        lines = Path("run/projector_config.pbtxt").read_text().splitlines()
        return [line.split('"')[1] for line in lines if "tensor_name" in line]

    def test_adds_to_what_torch_wrote(self, tfev):
        shutil.copytree(DATA.parent / "plugins" / "projector", "run")
        for options in [[], ["--step", 7], [], ["--step", 8, "--new-only"]]:
            tfev("embedding", "e.npy", "--name", "default", *options, "-o", "run")
        assert self.names() == [f"default:0000{step}" for step in [0, 1, 7, 8]]
        assert Path("run/00007/default/tensors.tsv").read_text() == "0.1\t2\n3\t-4e-09\n"
        assert len(ev.files("run")) == 1

    def test_a_failure_or_a_dry_run_changes_nothing(self, tfev):
        tfev("embedding", "e.npy", "-o", "run")
        before = tree("run")
        np.save("bad.npy", [[1, np.inf]])
        assert "inf at index (0, 1)" in tfev("embedding", "e.npy", "bad.npy", "-o", "run", status=3).err
        assert "already" in tfev("embedding", "e.npy", "--step", 0, "-o", "run", status=3).err
        assert tfev("embedding", "e.npy", "-n", "--prefix", "x/", "-o", "run").out.split()[-5:] == [
            "x/e",
            "embedding",
            "1",
            "0",
            "0",
        ]
        assert tree("run") == before
        tfev("embedding", "e.npy", "-o", "-", status=2)

    def test_names_stay_inside_the_run(self, tfev):
        np.savez("a.npz", **{"../a": np.eye(2), "__/a": np.eye(2), '_."a': np.eye(2)})
        assert "choose with --key" in refusal(tfev, "embedding", "a.npz")
        tfev("embedding", "a.npz", "--key", "*", "-o", "run")
        assert sorted(path.name for path in Path("run/00000").iterdir()) == ["_._a", "_._a-2", "___a"]

    def test_writers_at_once_lose_nothing(self, tfev):
        tfev.shell("for i in 1 2 3 4; do tfev embedding e.npy --no-sync -o run & done; wait")
        assert self.names() == [f"e:0000{step}" for step in range(4)]

    @pytest.mark.parametrize(
        ("name", "content", "stored"),
        [
            ("m.txt", "\ufeff#é\r\na, b\r\n\r\n".encode(), "#é\na, b\n"),
            ("m.tsv", "w\tn\né\t1\nb\t\n".encode("utf-16"), "w\tn\né\t1\nb\t\n"),
            ("m.csv", b'w,n\n"a,\nb",1\nc,2', "w\tn\na, b\t1\nc\t2\n"),
            ("m.CSV", b"w;n\na,b;1\nc;2\n", "w\tn\na,b\t1\nc\t2\n"),
            ("m.csv", b"the city\nNew York\nSan Jose\n", "New York\nSan Jose\n"),
            ("m.pt", (DATA / "bare.pt").read_bytes(), "1\n2\n"),
        ],
        ids=["lines", "tsv", "csv", "semicolons", "one column", "array"],
    )
    def test_labels(self, tfev, name, content, stored):
        Path(name).write_bytes(content)
        tfev("embedding", "e.npy", "--metadata", name, "-o", "run")
        assert Path("run/00000/e/metadata.tsv").read_text() == stored

    @pytest.mark.parametrize(
        ("content", "said"),
        [
            ("word\na\nb\n", "has labels for 3; several columns of labels need a header"),
            ("a\n \nb\n", "m.txt: line 2: the label is blank"),
            ("w\tn\na\nb\t1\n", "line 2: there is 1 column"),
        ],
    )
    def test_labels_that_would_be_misplaced(self, tfev, content, said):
        Path("m.txt").write_text(content)
        assert said in refusal(tfev, "embedding", "e.npy", "--metadata", "m.txt")
        assert not Path("refused").exists()
