"""The CRF layer against pytorch-crf."""

from statistics import geometric_mean

from scripts.bench.harness import probe, table

# Batch, length, tags.
SHAPES = [
    (1, 20, 9),
    (32, 40, 9),
    (32, 40, 17),
    (64, 128, 17),
    (32, 40, 50),
    (16, 60, 200),
    (4, 2000, 17),
]


def measure() -> dict[str, str]:
    times = [probe("crf_layer", *shape) for shape in SHAPES]
    gains = [[theirs / ours for theirs, ours in zip(t[::2], t[1::2], strict=True)] for t in times]
    rows = [
        [
            ", ".join(map(str, shape)),
            *(f"{g:.1f}× ({1e3 * s:.2f} ms)" for g, s in zip(gain, t[1::2], strict=True)),
        ]
        for shape, gain, t in zip(SHAPES, gains, times, strict=True)
    ]
    means = map(geometric_mean, zip(*gains, strict=True))
    rows.append(["geometric mean", *(f"**{mean:.1f}×**" for mean in means)])
    header = ["batch, length, tags", "loss + backward", "decode", "decode, wide transitions"]
    return {"layer": table(header, rows)}
