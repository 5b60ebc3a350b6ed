//! What a column of a `--queries` table holds, by its name.

use std::fmt;

const HEADINGS: [&str; 7] = ["yaw", "theta", "th", "heading", "angle", "orientation", "rotation"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Start,
    Goal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Quantity {
    X,
    Y,
    Yaw,
    /// The name of a place.
    Place,
}

/// One value of a request. It is shown by its usual name, such as `gyaw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub side: Side,
    pub quantity: Quantity,
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.quantity {
            Quantity::Place => write!(f, "{}", self.side),
            quantity => write!(f, "{:.1}{quantity}", self.side.to_string()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    pub field: Field,
    /// How many of the unit that its name states make a metre or a radian.
    pub per_si_unit: Option<f64>,
}

impl Column {
    /// The column called `name`, such as `gx`, `Start Y (mm)` or `yaw_goal_deg`; `None` for any other.
    pub fn named(name: &str) -> Option<Self> {
        let words = words(name);
        let with_unit = || {
            let (unit, rest) = words.split_last()?;
            let rest = rest.split_last().filter(|(last, _)| *last == "in").map_or(rest, |(_, rest)| rest);
            let field = field(&rest.concat())?;
            Some(Self { field, per_si_unit: Some(per_si_unit(field.quantity, unit)?) })
        };
        field(&words.concat()).map(|field| Self { field, per_si_unit: None }).or_else(with_unit)
    }
}

/// Whether a column that is not understood seems to hold a heading.
pub fn resembles_a_heading(name: &str) -> bool {
    let is_part_of_one = |word: &String| {
        let stem = word.strip_prefix(['s', 'g']).unwrap_or(word);
        ["yaw", "theta", "heading", "orient"].iter().any(|part| word.contains(part))
            || [&word[..], stem]
                .iter()
                .any(|word| ["angle", "rotation", "rot", "phi", "psi", "qz", "θ"].contains(word))
            || ["syaw", "gyaw"].iter().any(|known| strsim::osa_distance(word, known) == 1)
    };
    words(name).iter().any(is_part_of_one)
}

/// The same for a via point.
pub fn resembles_a_via_point(name: &str) -> bool {
    let is_via =
        |word: &String| word.trim_end_matches(|c: char| c.is_ascii_digit() || "xy".contains(c)) == "via";
    words(name).iter().any(is_via)
}

fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace(['°', 'º'], " deg");
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn field(name: &str) -> Option<Field> {
    let sides = [(Side::Start, "start", 's'), (Side::Goal, "goal", 'g')];
    sides.into_iter().find_map(|(side, word, initial)| {
        let quantity =
            match name.strip_prefix(word).or(name.strip_suffix(word)).or(name.strip_prefix(initial))? {
                "" if name == word => Quantity::Place,
                "x" => Quantity::X,
                "y" => Quantity::Y,
                rest if HEADINGS.contains(&rest) => Quantity::Yaw,
                _ => return None,
            };
        Some(Field { side, quantity })
    })
}

fn per_si_unit(quantity: Quantity, unit: &str) -> Option<f64> {
    match (quantity, unit) {
        (Quantity::X | Quantity::Y, "m" | "metres" | "meters") => Some(1.0),
        (Quantity::X | Quantity::Y, "cm") => Some(100.0),
        (Quantity::X | Quantity::Y, "mm") => Some(1000.0),
        (Quantity::Yaw, unit) => crate::io::text::per_radian(unit),
        _ => None,
    }
}
