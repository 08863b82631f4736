"""Films the window as it learns, for the README: `python -m tools.readme_animation`."""

from pathlib import Path

from PIL import Image, ImageQt

from tests.benchmarks.bench_waiting import run_until
from tests.benchmarks.measuring import window_on
from tests.ui.driving import settle

OUT = Path(__file__).parents[1] / "docs" / "window.gif"
EPOCHS_A_FRAME = [1] * 4 + [2] * 23 + [5] * 6 + [10] * 2  # most happens early on
MILLISECONDS = [900] + [110] * (len(EPOCHS_A_FRAME) - 1) + [2_500]


def main() -> None:
    frames = []
    with window_on("circle") as window:
        for epochs in [0, *EPOCHS_A_FRAME]:
            if epochs:
                window.bench.train(epochs)
                run_until(lambda: not window.bench.busy)
            settle(window)
            frames.append(ImageQt.fromqpixmap(window.grab()).convert("RGB"))
    # One palette for all frames, so that what stands still is stored once.
    samples = frames[:: len(frames) // 3]
    sheet = Image.new("RGB", (frames[0].width, frames[0].height * len(samples)))
    for number, sample in enumerate(samples):
        sheet.paste(sample, (0, number * sample.height))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *others = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(OUT, save_all=True, append_images=others, duration=MILLISECONDS, loop=0)


if __name__ == "__main__":
    main()
