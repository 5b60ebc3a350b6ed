//! YAML as rcl reads it: a key may be repeated, and a file may hold several documents.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess};
use serde_json::Value as Json;

use crate::config::Value;

pub enum Tree {
    Empty,
    Scalar(Value),
    List(Vec<Tree>),
    /// In the file's order, repeats included.
    Mapping(Vec<(String, Tree)>),
}

impl Tree {
    pub fn documents(text: &str) -> Result<Vec<Self>, serde_yaml::Error> {
        let documents = serde_yaml::Deserializer::from_str(text).map(Self::deserialize);
        documents.collect::<Result<_, _>>().map_err(|error| crate::io::text::explain(text, error))
    }

    /// A string as it is, and anything else on one line, as `--set` would take it.
    pub fn text(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Scalar(Value::Text(text)) => text.clone(),
            other => other.json().to_string(),
        }
    }

    fn json(&self) -> Json {
        match self {
            Self::Empty => Json::Null,
            Self::Scalar(Value::Bool(flag)) => (*flag).into(),
            Self::Scalar(Value::Integer(whole)) => (*whole).into(),
            Self::Scalar(Value::Number(number)) => (*number).into(),
            Self::Scalar(Value::Text(text)) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Mapping(entries) => entries.iter().map(|(key, child)| (key, child.json())).collect(),
        }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that a ROS parameter can hold")
    }

    fn visit_none<E>(self) -> Result<Tree, E> {
        Ok(Tree::Empty)
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Empty)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Tree, E> {
        Ok(Tree::Scalar(Value::Bool(flag)))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Tree, E> {
        Ok(Tree::Scalar(Value::Integer(whole)))
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Tree, E> {
        self.visit_u128(whole.into())
    }

    /// Such as another node's serial number, which rcl takes as a float.
    fn visit_u128<E>(self, whole: u128) -> Result<Tree, E> {
        Ok(Tree::Scalar(i64::try_from(whole).map_or(Value::Number(whole as f64), Value::Integer)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Tree, E> {
        Ok(Tree::Scalar(Value::Number(number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(Tree::Scalar(Value::Text(text.to_owned())))
    }

    /// A tag, which rcl ignores.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Tree, A::Error> {
        tagged.variant::<String>()?.1.newtype_variant()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Tree, A::Error> {
        // What a merge key brings in comes first, so that the mapping's own keys win.
        let (mut merged, mut own) = (Vec::new(), Vec::new());
        while let Some((key, child)) = mapping.next_entry::<Tree, Tree>()? {
            match (key.text(), child) {
                (key, Tree::Mapping(entries)) if key == "<<" => merged.extend(entries),
                entry => own.push(entry),
            }
        }
        merged.extend(own);
        Ok(Tree::Mapping(merged))
    }
}
