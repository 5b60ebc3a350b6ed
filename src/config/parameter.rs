//! Reading and changing parameters by name.

use std::fmt;
use std::ops::RangeInclusive;

use crate::model::Footprint;

/// A parameter's value as files, the command line and ROS carry it.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Number(f64),
    /// Text, which is parsed as the parameter's type.
    Text(String),
}

impl Value {
    /// The value as a boolean parameter would read it.
    pub fn as_bool(&self) -> Option<bool> {
        bool::from_value(self)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Number(value) => write!(f, "{value:?}"),
            Self::Text(value) => write!(f, "{value:?}"),
        }
    }
}

/// Why a parameter was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum ConfigError {
    #[error("there is no parameter {name}; the nearest is {nearest}")]
    Unknown { name: String, nearest: &'static str },
    #[error("{name} must be {allowed}, not {value}")]
    Invalid { name: &'static str, allowed: String, value: Value },
    #[error("{0}")]
    Conflict(String),
}

/// The description of one parameter.
pub struct Parameter {
    /// The dotted name, such as `robot.radius`.
    pub name: &'static str,
    /// What it does, in a sentence or two.
    pub meaning: &'static str,
    /// Empty where there is none.
    pub unit: &'static str,
    /// The allowed range of a number.
    pub range: Option<RangeInclusive<f64>>,
    pub(crate) kind: fn() -> String,
}

impl Parameter {
    /// What it accepts, such as "a number from 0 to 10 m".
    pub fn allowed(&self) -> String {
        let kind = (self.kind)();
        let Some(range) = &self.range else { return kind };
        format!("{kind} from {} to {} {}", range.start(), range.end(), self.unit).trim_end().to_owned()
    }

    /// `base` with each of `added` at the end of its group.
    pub(crate) fn merged(mut base: Vec<&'static Self>, added: &'static [Self]) -> Vec<&'static Self> {
        let group = |parameter: &Self| parameter.name.split('.').next();
        for parameter in added {
            let last = base.iter().rposition(|other| group(other) == group(parameter));
            base.insert(last.map_or(base.len(), |last| last + 1), parameter);
        }
        base
    }

    fn in_range(&self, value: &Value) -> bool {
        self.range.as_ref().is_none_or(|range| f64::from_value(value).is_some_and(|n| range.contains(&n)))
    }

    fn refuse(&self, value: Value) -> ConfigError {
        ConfigError::Invalid { name: self.name, allowed: self.allowed(), value }
    }
}

/// Values by name: the core's own, or those and a host's.
pub trait Table {
    /// Every parameter, in the order of the manual.
    fn parameters() -> Vec<&'static Parameter>;

    /// The value of the parameter called `name`, if there is one.
    fn get(&self, name: &str) -> Option<Value>;

    /// Stores a value of the right type, whatever its range.
    #[doc(hidden)]
    fn write(&mut self, name: &str, value: &Value) -> Option<()>;

    /// The parameter called `name`.
    fn parameter(name: &str) -> Result<&'static Parameter, ConfigError> {
        let all = Self::parameters();
        all.iter().copied().find(|parameter| parameter.name == name).ok_or_else(|| {
            let likeness = |known: &&str| (strsim::sorensen_dice(name, known) * 1e6) as u32;
            let nearest = all.iter().map(|parameter| parameter.name).max_by_key(likeness);
            ConfigError::Unknown { name: name.to_owned(), nearest: nearest.unwrap_or_default() }
        })
    }

    /// Sets one parameter, or changes nothing. Text such as `"0.3"` is read as the parameter's type.
    fn set(&mut self, name: &str, value: &Value) -> Result<(), ConfigError> {
        let parameter = Self::parameter(name)?;
        let written = parameter.in_range(value) && self.write(name, value).is_some();
        if written { Ok(()) } else { Err(parameter.refuse(value.clone())) }
    }

    /// Refuses the first value that is out of its range.
    fn check_ranges(&self) -> Result<(), ConfigError> {
        for parameter in Self::parameters().iter().filter(|parameter| parameter.range.is_some()) {
            if let Some(value) = self.get(parameter.name).filter(|value| !parameter.in_range(value)) {
                return Err(parameter.refuse(value));
            }
        }
        Ok(())
    }
}

/// A type that a parameter can have.
pub(crate) trait Setting: Sized {
    fn kind() -> String;
    fn to_value(&self) -> Value;
    fn from_value(value: &Value) -> Option<Self>;
}

impl Setting for f64 {
    fn kind() -> String {
        "a number".into()
    }

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Some(*number),
            Value::Integer(whole) => Some(*whole as f64),
            Value::Text(text) => text.trim().parse().ok(),
            Value::Bool(_) => None,
        }
    }
}

impl Setting for i64 {
    fn kind() -> String {
        "a whole number".into()
    }

    fn to_value(&self) -> Value {
        Value::Integer(*self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        f64::from_value(value).filter(|number| number.fract() == 0.0).map(|number| number as i64)
    }
}

impl Setting for bool {
    fn kind() -> String {
        "true or false".into()
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(*flag),
            // ROS reads all of these as booleans in a parameter file.
            Value::Text(text) => match text.trim().to_lowercase().as_str() {
                "true" | "yes" | "y" | "on" => Some(true),
                "false" | "no" | "n" | "off" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Setting for String {
    fn kind() -> String {
        "text".into()
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Text(text) = value { Some(text.clone()) } else { None }
    }
}

impl Setting for Option<Footprint> {
    fn kind() -> String {
        "empty, or 3 to 64 corners in order round the body, each within 10 m".into()
    }

    fn to_value(&self) -> Value {
        Value::Text(self.as_ref().map(Footprint::to_string).unwrap_or_default())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let text = String::from_value(value)?;
        // Nav2 writes no footprint as "[]".
        let is_empty = text.chars().all(|letter| letter.is_whitespace() || "[]".contains(letter));
        if is_empty { Some(None) } else { text.parse().ok().map(Some) }
    }
}

/// Declares an enum that a parameter picks from by name.
macro_rules! choice {
    ($(#[$doc:meta])* $choice:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $choice {
            $($(#[$variant_doc])* $variant,)*
        }

        impl Setting for $choice {
            fn kind() -> String {
                format!("one of {}", [$($word),*].join(", "))
            }

            fn to_value(&self) -> Value {
                Value::Text(match self { $(Self::$variant => $word,)* }.into())
            }

            fn from_value(value: &Value) -> Option<Self> {
                match String::from_value(value)?.trim().to_lowercase().as_str() {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

/// Declares a [`Table`] and a struct for each of its groups. Its own fields are no parameters, but one may be
/// a table that it extends.
macro_rules! parameters {
    (
        $(#[doc = $table_doc:literal])+
        struct $table:ident $(extends $base:ident: $base_type:ty)? where {
            $(#[doc = $field_doc:literal] $field:ident: $field_type:ty = $field_default:expr;)*
        }
        $(
            #[doc = $group_doc:literal]
            $group:ident: $group_type:ident {$(
                $(#[doc = $doc:literal])+
                $name:ident: $type:ty = $default:expr $(, $unit:literal, $range:expr)?;
            )*}
        )*
    ) => {
        $(#[doc = $table_doc])+
        #[derive(Clone, Debug, PartialEq)]
        pub struct $table {
            $(#[doc = "The table that it extends."] pub $base: $base_type,)?
            $(#[doc = $field_doc] pub $field: $field_type,)*
            $(#[doc = $group_doc] pub $group: $group_type,)*
        }

        impl Default for $table {
            fn default() -> Self {
                Self { $($base: Default::default(),)? $($field: $field_default,)* $($group: Default::default(),)* }
            }
        }

        $(
            #[doc = $group_doc]
            #[derive(Clone, Debug, PartialEq)]
            pub struct $group_type {
                $($(#[doc = $doc])+ pub $name: $type,)*
            }

            impl Default for $group_type {
                fn default() -> Self {
                    Self { $($name: $default,)* }
                }
            }
        )*

        impl Table for $table {
            fn parameters() -> Vec<&'static Parameter> {
                static OWN: &[Parameter] = &[$($(Parameter {
                    name: concat!(stringify!($group), ".", stringify!($name)),
                    meaning: concat!($($doc),+).trim_ascii(),
                    unit: concat!($($unit)?),
                    range: parameters!(@optional $($range)?),
                    kind: <$type>::kind,
                },)*)*];
                Parameter::merged(None$(.or(Some(<$base_type>::parameters())))?.unwrap_or_default(), OWN)
            }

            fn get(&self, name: &str) -> Option<Value> {
                match name {
                    $($(concat!(stringify!($group), ".", stringify!($name)) => Some(self.$group.$name.to_value()),)*)*
                    _ => None$(.or(self.$base.get(name)))?,
                }
            }

            fn write(&mut self, name: &str, value: &Value) -> Option<()> {
                match name {
                    $($(concat!(stringify!($group), ".", stringify!($name)) => {
                        Setting::from_value(value).map(|value| self.$group.$name = value)
                    })*)*
                    _ => None$(.or(self.$base.write(name, value)))?,
                }
            }
        }
    };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
}

pub(crate) use {choice, parameters};
