"""Draws the manual's table of decoding speeds: python benches/chart.py > docs/decoding.svg"""

from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
SHOWN = ("**mcpline**", "simdjson DOM", "sonic-rs", "simd-json", "serde_json")
LABELS, BARS, ROW, GAP = 230, 400, 17, 16


def read_table() -> dict[str, list[tuple[str, int]]]:
    """For each file, the contenders and their speeds."""
    table = PAGE.read_text().split("## Decoding")[1].split("\n\n|")[1].split("\n\n")[0]
    lines = table.splitlines()
    head, _, *rows = ([it.strip() for it in line.strip("|").split("|")] for line in lines)
    rows = [row for row in rows if row[0].startswith(SHOWN)]
    return {
        file: [(row[0].strip("*").split(",")[0], int(row[column].replace(",", ""))) for row in rows]
        for column, file in enumerate(head[1:], 1)
    }


def main() -> None:
    shapes, y = [], GAP
    for file, speeds in read_table().items():
        shapes.append(f'<text x="8" y="{y + 11}" font-weight="bold">{file}</text>')
        fastest = max(speed for _, speed in speeds)
        for name, speed in speeds:
            width = round(BARS * speed / fastest)
            colour = "#1a6fb5" if name == "mcpline" else "#b4bcc4"
            shapes += [
                f'<text x="{LABELS - 6}" y="{y + 11}" text-anchor="end">{name}</text>',
                f'<rect x="{LABELS}" y="{y}" width="{width}" height="{ROW - 3}" fill="{colour}"/>',
                f'<text x="{LABELS + width + 6}" y="{y + 11}">{speed:,} MB/s</text>',
            ]
            y += ROW
        y += GAP
    size = f'width="{LABELS + BARS + 90}" height="{y}"'
    font = 'font-family="sans-serif" font-size="12"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>')
    print(f'<rect {size} fill="white"/>', *shapes, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
