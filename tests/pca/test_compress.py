from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from sklearn.datasets import load_sample_image

from lsi.linalg import dense
from lsi.pca import Picture, compress

CHINA = load_sample_image("china.jpg")
PHOTO = CHINA[::7, ::8]
DEEP = np.random.default_rng(0).integers(1 << 16, size=(12, 20, 4), dtype=np.uint16)


def spectra(colours):
    return np.linalg.svd(colours.transpose(2, 0, 1).astype(float), compute_uv=False)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.fixture
def photo(run):
    Image.fromarray(PHOTO).save("photo.png")
    return "photo.png"


@pytest.mark.parametrize(
    "colours", [PHOTO, CHINA.repeat(2, axis=0)[..., :1]], ids=["qr", "lanczos"]
)
def test_the_error_is_that_of_the_discarded_values(colours, monkeypatch):
    monkeypatch.setattr(dense, "_SIDE_PER_BASIS", 1.5)
    found = compress(Picture(colours), 20)
    product = np.einsum("chk,ck,cwk->hwc", found.left, found.values, found.right, optimize=True)
    discarded = np.linalg.norm(spectra(colours)[:, 20:])
    assert found.error == pytest.approx(discarded)
    assert np.linalg.norm(colours - product) == pytest.approx(discarded)
    assert np.abs(found.restore().colours - product.clip(0, 255)).max() < 0.501


def test_the_report_counts_the_numbers(run, photo):
    found = run("compress", photo, "--rank", 5, "-o", "small.jpg", "--json").json
    assert (found["stored"], found["original"]) == (3 * 5 * (61 + 80 + 1), 3 * 61 * 80)
    assert pixels("small.jpg").shape == PHOTO.shape


@pytest.mark.parametrize("share", [0.99, 0.9995])
def test_energy_picks_the_least_rank_that_holds_it(share):
    colours = CHINA[::2, ::2]
    energy = (spectra(colours) ** 2).sum(axis=0).cumsum()
    assert compress(Picture(colours), energy=share).rank == (energy < share * energy[-1]).sum() + 1


def test_saved_factors_restore_the_picture_at_any_lower_rank(run, photo):
    run("compress", photo, "--rank", 20, "--save-factors", "f.db", "-o", "20.png")
    run("compress", photo, "--rank", 5, "-o", "5.png")
    run("compress", "f.db", "-o", "20-again.png")
    run("compress", "f.db", "--rank", 5, "-o", "5-again.png")
    assert np.array_equal(pixels("20.png"), pixels("20-again.png"))
    assert np.array_equal(pixels("5.png"), pixels("5-again.png"))


def test_several_ranks_make_one_sheet(run, photo):
    run("compress", photo, "--rank", "2,10", "--rank", 30, "-o", "sheet.svg")
    sheet = Path("sheet.svg").read_text("utf-8")
    assert all(title in sheet for title in ("Original", "Rank 2:", "Rank 10:", "Rank 30:"))


@pytest.mark.parametrize(("mode", "read_as"), [("L", "L"), ("LA", "LA"), ("P", "RGB"), ("1", "L")])
def test_full_rank_gives_the_picture_back(run, mode, read_as):
    image = Image.fromarray(PHOTO).convert(mode)
    image.save("in.png")
    run("compress", "in.png", "--rank", 999, "-o", "out.png")
    assert np.array_equal(pixels("out.png"), image.convert(read_as))


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("channels", [0, slice(3), slice(4)], ids=["grey", "colour", "alpha"])
def test_sixteen_bits_stay_sixteen(run, suffix, channels):
    imagecodecs.imwrite("in.png", DEEP[..., channels].copy())
    run("compress", "in.png", "--rank", 12, "-o", f"between.{suffix}")
    run("compress", f"between.{suffix}", "--rank", 12, "-o", "out.png")
    assert np.array_equal(imagecodecs.imread("out.png"), DEEP[..., channels])


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_sixteen_bits_of_png_are_read_and_written_as_libpng_does(tmp_path, channels):
    (tmp_path / "in.png").write_bytes(imagecodecs.png_encode(DEEP[..., :channels].copy()))
    Picture.read(tmp_path / "in.png").write(tmp_path / "out.png")
    assert np.array_equal(imagecodecs.imread(tmp_path / "out.png"), DEEP[..., :channels])


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "options",
    [{}, {"compression": "lzw", "predictor": True}, {"compression": "zlib", "tile": (16, 16)},
     {"planarconfig": "separate"}],
    ids=str,
)  # fmt: skip
def test_sixteen_bits_of_tiff_are_read_in_any_layout_and_upright(tmp_path, order, options):
    turned = np.rot90(DEEP[..., :3])
    turned = turned.transpose(2, 0, 1) if "planarconfig" in options else turned
    upright = [(ExifTags.Base.Orientation, "H", 1, 6)]
    path = tmp_path / "in.tif"
    tifffile.imwrite(path, turned, byteorder=order, photometric="rgb", extratags=upright, **options)
    assert np.array_equal(Picture.read(path).pixels, DEEP[..., :3])


def test_sixteen_bits_are_scaled_for_a_format_of_eight(run):
    Image.fromarray(PHOTO[..., 0].astype(np.uint16) * 257).save("in.pgm")
    run("compress", "in.pgm", "--rank", 99, "-o", "out.bmp")
    assert np.array_equal(pixels("out.bmp"), PHOTO[..., 0])


def test_alpha_and_the_colour_profile_are_untouched(run):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(np.dstack([PHOTO, PHOTO[::-1, :, 0]])).save("in.png", icc_profile=profile)
    run("compress", "in.png", "--rank", 1, "--save-factors", "f.db")
    run("compress", "f.db", "-o", "out.png")
    assert np.array_equal(pixels("out.png")[..., 3], PHOTO[::-1, :, 0])
    assert Picture.read("out.png").profile == profile
    assert "transparency" in run("compress", "f.db", "-o", "out.jpg", status=1).err


@pytest.mark.parametrize("name", ["in.png", "in.tif", "in.webp"])
def test_a_rotated_photograph_comes_out_upright(run, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(PHOTO)).save(name, exif=exif, lossless=True)
    run("compress", name, "--rank", 99, "-o", "out.png")
    assert np.array_equal(pixels("out.png"), PHOTO)


def test_a_rotated_picture_of_sixteen_bit_colour_comes_out_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    png = imagecodecs.png_encode(np.rot90(DEEP).copy())
    with (tmp_path / "in.png").open("wb") as file:
        file.write(png[:33])  # The signature and the header.
        PngImagePlugin.putchunk(file, b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))
        file.write(png[33:])
    assert np.array_equal(Picture.read(tmp_path / "in.png").pixels, DEEP)


def test_a_black_picture_has_no_error():
    found = compress(Picture(np.zeros((4, 5, 3), np.uint8)), energy=0.9)
    assert (found.rank, found.relative_error, found.restore().colours.max()) == (1, 0, 0)


def test_the_input_is_never_overwritten(run, photo):
    Path("link.png").symlink_to(photo)
    for name in photo, "link.png":
        run("compress", photo, "--rank", 1, "-o", name, "--force", status=1)
    assert np.array_equal(pixels(photo), PHOTO)


@pytest.mark.parametrize(
    "options", ["", "--rank 0", "--rank 0,5", "--rank x", "--energy 90", "--rank 5 --energy 0.9"]
)
def test_wrong_options_are_wrong_usage(run, photo, options):
    assert "--" in run("compress", photo, *options.split(), status=2).err


@pytest.mark.parametrize("length", [0, 200])
def test_a_cut_off_file_is_named(run, photo, length):
    Path("cut.png").write_bytes(Path(photo).read_bytes()[:length])
    assert "cut.png" in run("compress", "cut.png", "--rank", 1, status=1).err
