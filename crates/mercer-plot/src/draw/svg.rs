//! Writes a page as SVG.

use std::fmt::{self, Display, Formatter, Write};

use super::page::{Page, Point, Rect, Shape, Stroke, Text};

pub(crate) fn write(page: &Page) -> String {
    let Page { width, height, title, caption, shapes } = page;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"DejaVu Sans, Verdana, \
         sans-serif\" stroke-linejoin=\"round\">\n<title>{}</title>\n<desc>{}</desc>\n<rect \
         width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
        escaped(title),
        escaped(caption),
        elements(shapes)
    )
}

fn elements(shapes: &[Shape]) -> impl Display {
    fmt::from_fn(move |f| shapes.iter().try_for_each(|shape| element(f, shape)))
}

fn element(f: &mut Formatter, shape: &Shape) -> fmt::Result {
    match shape {
        Shape::Text(text) => label(f, text),
        Shape::Lines(lines, edge) => {
            writeln!(f, r#"<path d="{}" fill="none" {}/>"#, path(lines), stroke(*edge))
        }
        Shape::Region { outlines, colour, opacity } => writeln!(
            f,
            r#"<path d="{}" fill="{colour}" fill-opacity="{opacity}" fill-rule="evenodd"/>"#,
            path(outlines)
        ),
        Shape::Tiles(tiles, colour) => {
            f.write_str("<path d=\"")?;
            for tile in tiles {
                let (left, top, right, bottom) = (tile.left, tile.top, tile.right(), tile.bottom());
                write!(f, "M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}")?;
            }
            writeln!(f, r#"" fill="{colour}" shape-rendering="crispEdges"/>"#)
        }
        Shape::Polygon { corners, fill, edge } => {
            let outline = path(std::slice::from_ref(corners));
            writeln!(f, r#"<path d="{outline}Z" fill="{fill}" {}/>"#, stroke(*edge))
        }
        Shape::Circle { centre: (x, y), radius, fill, edge } => {
            let fill = fill.map_or("none".into(), |colour| colour.to_string());
            let edge = stroke(*edge);
            writeln!(f, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{fill}" {edge}/>"#)
        }
        // An inner document clips without an id, which could clash among pictures on one page.
        Shape::Clipped(Rect { left, top, width, height }, shapes) => writeln!(
            f,
            "<svg x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
             viewBox=\"{left:.1} {top:.1} {width:.1} {height:.1}\">\n{}</svg>",
            elements(shapes)
        ),
    }
}

fn label(f: &mut Formatter, text: &Text) -> fmt::Result {
    let Text { at: (x, y), size, colour, degrees, .. } = *text;
    let (anchor, baseline) = (["start", "middle", "end"][text.anchor as usize], text.baseline());
    write!(f, r#"<text x="{x:.1}" y="{baseline:.1}" font-size="{size:.1}" "#)?;
    write!(f, r#"text-anchor="{anchor}" fill="{colour}""#)?;
    if degrees != 0.0 {
        write!(f, r#" transform="rotate({:.1} {x:.1} {y:.1})""#, -degrees)?;
    }
    writeln!(f, ">{}</text>", escaped(&text.text))
}

fn stroke(Stroke { colour, width, dashed }: Stroke) -> impl Display {
    let [dash, space] = Stroke::DASHES;
    fmt::from_fn(move |f| {
        write!(f, r#"stroke="{colour}" stroke-width="{}""#, (width * 100.0).round() / 100.0)?;
        if dashed { write!(f, r#" stroke-dasharray="{dash} {space}""#) } else { Ok(()) }
    })
}

fn path(lines: &[Vec<Point>]) -> impl Display {
    fmt::from_fn(move |f| {
        for line in lines {
            for (at, (x, y)) in line.iter().enumerate() {
                write!(f, "{}{x:.1} {y:.1}", if at == 0 { 'M' } else { ' ' })?;
            }
        }
        Ok(())
    })
}

/// Text that stays text in XML.
fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|letter| match letter {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            _ => f.write_char(letter),
        })
    })
}
