//! How much room a text takes in a drawing, whose font only the reader's machine knows.

/// A class of text in `timeline.css`.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub class: &'static str,
    /// Its size, and some more if it is bold.
    scale: f64,
}

pub(super) const TITLE: Font = Font { class: "title", scale: 18.5 };
pub(super) const OWNER: Font = Font { class: "owner", scale: 15.0 };
pub(super) const LANE: Font = Font { class: "lane", scale: 13.0 };
pub(super) const HEADING: Font = Font { class: "note heading", scale: 12.7 };
pub(super) const NOTE: Font = Font { class: "note", scale: 11.0 };
pub(super) const COUNT: Font = Font { class: "count", scale: 11.5 };

impl Font {
    /// Enough for DejaVu Sans, the widest of the usual fonts.
    pub fn width(self, text: &str) -> f64 {
        text.chars().map(ems).sum::<f64>() * self.scale
    }

    /// The text, without its middle if it is too wide: ids tend to differ at their ends.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let half = |characters: &mut dyn Iterator<Item = char>| -> usize {
            let mut left = (room / self.scale - ems('…')) / 2.0;
            let fits = |&character: &char| {
                left -= ems(character);
                left >= 0.0
            };
            characters.take_while(fits).map(char::len_utf8).sum()
        };
        let (head, tail) = (half(&mut text.chars()), half(&mut text.chars().rev()));
        format!("{}…{}", &text[..head], &text[text.len() - tail..])
    }
}

fn ems(character: char) -> f64 {
    match character {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '\'' | '/' => 0.34,
        'f' | 'r' | 't' | '-' | '(' | ')' | '[' | ']' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.64,
        ..'\u{900}' => 0.82,
        ..'\u{1F000}' => 1.05,
        _ => 1.3,
    }
}
