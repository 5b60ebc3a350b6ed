//! Users' text in SVG and SDF.

/// `text` as the content of an element. What XML cannot hold becomes the replacement character.
pub fn escaped(text: &str) -> String {
    let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_forbidden, "\u{fffd}")
}
