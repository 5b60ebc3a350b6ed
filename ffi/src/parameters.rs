//! Parameters by name, and the table of them.

use std::ffi::{c_char, c_void};

use clearway::config::{Table, Value};
use clearway::io::NodeSettings;
use clearway::nav2::{Parameters, Role};

use crate::result::{ClearwayResult, Error, bad, guarded};
use crate::values::{c_text, list, text};

/// A value as text, which is read as its parameter's type. A list is its items with spaces between them.
#[repr(C)]
pub struct ClearwaySetting {
    pub name: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
pub struct ClearwaySettings {
    pub items: *const ClearwaySetting,
    pub count: usize,
}

#[repr(C)]
pub enum ClearwayType {
    Bool,
    Integer,
    Number,
    Text,
}

#[repr(C)]
pub struct ClearwayParameter {
    pub name: *const c_char,
    pub meaning: *const c_char,
    /// Such as "a number from 0 to 10 m".
    pub allowed: *const c_char,
    pub kind: ClearwayType,
    /// The default: `text` for text, and otherwise `number`.
    pub number: f64,
    pub text: *const c_char,
}

impl ClearwaySettings {
    /// As those of `node`.
    pub unsafe fn read(&self, node: &str) -> Result<Parameters, Error> {
        let read = |setting: &ClearwaySetting| unsafe {
            Ok((text(setting.name, "a name")?, text(setting.value, "a value")?))
        };
        let pairs: Vec<_> = unsafe { list(self.items, self.count, "items") }?
            .iter()
            .map(read)
            .collect::<Result<_, Error>>()?;
        #[cfg(feature = "provoke-panic")]
        assert!(pairs.iter().all(|&(name, _)| name != "panic"), "provoked");
        Ok(Parameters::new(node, pairs))
    }
}

/// Calls `visit` for each parameter of the planner, or of the controller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_list_parameters(
    of_controller: bool,
    visit: Option<unsafe extern "C" fn(context: *mut c_void, parameter: *const ClearwayParameter)>,
    context: *mut c_void,
) -> ClearwayResult {
    guarded(|| {
        let (visit, defaults) = (visit.ok_or_else(|| bad("visit is null"))?, NodeSettings::default());
        for parameter in if of_controller { Role::Controller } else { Role::Planner }.parameters() {
            let (kind, number, words) = match defaults.get(parameter.name) {
                Some(Value::Bool(flag)) => (ClearwayType::Bool, flag.into(), String::new()),
                Some(Value::Integer(whole)) => (ClearwayType::Integer, whole as f64, String::new()),
                Some(Value::Number(number)) => (ClearwayType::Number, number, String::new()),
                Some(Value::Text(words)) => (ClearwayType::Text, 0.0, words),
                None => continue,
            };
            let texts = [parameter.name, parameter.meaning, &parameter.allowed(), &words].map(c_text);
            let [name, meaning, allowed, text] = texts.each_ref().map(|text| text.as_ptr());
            unsafe { visit(context, &ClearwayParameter { name, meaning, allowed, kind, number, text }) };
        }
        Ok(())
    })
}
