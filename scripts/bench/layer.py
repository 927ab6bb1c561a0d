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
    rows, gains = [], []
    for shape in SHAPES:
        their_loss, our_loss, their_decode, our_decode = probe("crf_layer", *shape)
        loss, decode = their_loss / our_loss, their_decode / our_decode
        gains.append((loss, decode))
        name = ", ".join(map(str, shape))
        rows.append(
            [
                name,
                f"{1e3 * our_loss:.2f}",
                f"{loss:.1f}×",
                f"{1e3 * our_decode:.2f}",
                f"{decode:.1f}×",
            ]
        )
    loss, decode = map(geometric_mean, zip(*gains, strict=True))
    rows.append(["geometric mean", "", f"**{loss:.1f}×**", "", f"**{decode:.1f}×**"])
    header = ["batch, length, tags", "loss + backward, ms", "faster by", "decode, ms", "faster by"]
    return {"layer": table(header, rows)}
