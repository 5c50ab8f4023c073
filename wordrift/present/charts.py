"""A result's figure as an Altair chart or as a file."""

from pathlib import Path
from typing import Any


def chart(result: Any) -> Any:
    import altair

    return altair.Chart.from_dict(figure(result))


def figure(result: Any) -> dict[str, Any]:
    """One specification, with the panels side by side."""
    from wordrift.present.specs import specs  # which loads every question that has a figure

    panels = specs(result)
    if len(panels) == 1:
        return panels[0]
    shared = {name: panels[0][name] for name in ("$schema", "config", "data")}
    return shared | {
        "hconcat": [{name: part for name, part in panel.items() if name not in shared} for panel in panels],
        "resolve": {"scale": {"color": "independent", "shape": "independent"}},
    }


def svg(result: Any) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(figure(result), allowed_base_urls=[])


def save_figure(result: Any, path: Path) -> None:
    """As SVG, PDF, or PNG at 300 dots an inch, by the file's suffix."""
    import vl_convert

    drawing = svg(result)
    match path.suffix.lower():
        case ".png":
            path.write_bytes(vl_convert.svg_to_png(drawing, ppi=300))
        case ".pdf":
            path.write_bytes(vl_convert.svg_to_pdf(drawing))
        case _:
            path.write_text(drawing, encoding="utf-8")
