//! ROS's parameter services, over [`NodeSettings`].

use r2r::ServiceRequest;
use r2r::rcl_interfaces::msg::{
    self, FloatingPointRange, IntegerRange, ListParametersResult, ParameterDescriptor, ParameterType,
    ParameterValue, SetParametersResult,
};
use r2r::rcl_interfaces::srv::{
    DescribeParameters, GetParameterTypes, GetParameters, ListParameters, SetParameters,
    SetParametersAtomically,
};

use super::arguments::USE_SIM_TIME;
use super::call_size::{check_names, check_parameters};
use super::subscriptions::{Subscriptions, respond};
use crate::config::{Table, Value};
use crate::io::NodeSettings;

/// The node's subscriptions, timers and files, and all that it has in hand, depend on these.
const FIXED: &[&str] = &[
    USE_SIM_TIME,
    "map.keepout_file",
    "map.speed_mask_file",
    "map.speed_mask_base",
    "map.speed_mask_multiplier",
    "map.speed_mask_percent",
    "map.closures_file",
    "node.map_frame",
    "node.base_frame",
    "node.scan_topic",
    "node.cloud_topic",
    "node.keepout_info_topic",
    "node.speed_info_topic",
    "node.follow_rate",
    "nav2.enabled",
    "nav2.keepout_filter",
    "follow.rate",
    "follow.stamped",
];

const BOOL: u8 = ParameterType::PARAMETER_BOOL as u8;
const INTEGER: u8 = ParameterType::PARAMETER_INTEGER as u8;
const DOUBLE: u8 = ParameterType::PARAMETER_DOUBLE as u8;
const STRING: u8 = ParameterType::PARAMETER_STRING as u8;
const BOOL_ARRAY: u8 = ParameterType::PARAMETER_BOOL_ARRAY as u8;

/// A call that only reads.
pub enum ParameterRead {
    List(ServiceRequest<ListParameters::Service>),
    Get(ServiceRequest<GetParameters::Service>),
    Types(ServiceRequest<GetParameterTypes::Service>),
    Describe(ServiceRequest<DescribeParameters::Service>),
}

/// A call that sets parameters.
pub struct ParameterWrite {
    call: SetCall,
}

enum SetCall {
    OneByOne(ServiceRequest<SetParameters::Service>),
    Atomically(ServiceRequest<SetParametersAtomically::Service>),
}

/// New values that are accepted or refused together.
pub struct Assignments<'a> {
    parameters: &'a [msg::Parameter],
}

/// A call that needs only its answer.
pub enum Call {
    Read(ParameterRead),
    Write(ParameterWrite, Vec<Verdict>),
}

/// Whether [`Assignments`] were accepted, or why not.
pub type Verdict = Result<(), String>;

pub fn serve<Event: Send + 'static>(
    subscriptions: &mut Subscriptions<Event>,
    query: fn(ParameterRead) -> Event,
    change: fn(ParameterWrite) -> Event,
) -> r2r::Result<()> {
    let query = move |read: ParameterRead| read.admit().map(query);
    subscriptions.handle("~/list_parameters", move |call| query(ParameterRead::List(call)))?;
    subscriptions.handle("~/get_parameters", move |call| query(ParameterRead::Get(call)))?;
    subscriptions.handle("~/get_parameter_types", move |call| query(ParameterRead::Types(call)))?;
    subscriptions.handle("~/describe_parameters", move |call| query(ParameterRead::Describe(call)))?;
    let change = move |call| ParameterWrite { call }.admit().map(change);
    subscriptions.handle("~/set_parameters", move |call| change(SetCall::OneByOne(call)))?;
    subscriptions.handle("~/set_parameters_atomically", move |call| change(SetCall::Atomically(call)))
}

impl Call {
    pub fn answer(self, settings: &NodeSettings) {
        match self {
            Self::Read(query) => query.answer(settings),
            Self::Write(change, verdicts) => change.answer(verdicts),
        }
    }
}

impl ParameterRead {
    /// The call, unless it is refused for its size.
    fn admit(self) -> Option<Self> {
        let names = match &self {
            Self::List(call) => &call.message.prefixes,
            Self::Get(call) => &call.message.names,
            Self::Types(call) => &call.message.names,
            Self::Describe(call) => &call.message.names,
        };
        if check_names(names).is_err() {
            self.refuse();
            return None;
        }
        Some(self)
    }

    /// These services have no field for a reason, so ROS refuses with an empty answer.
    pub fn refuse(self) {
        match self {
            Self::List(call) => respond(call, Default::default()),
            Self::Get(call) => respond(call, Default::default()),
            Self::Types(call) => respond(call, Default::default()),
            Self::Describe(call) => respond(call, Default::default()),
        }
    }

    pub fn answer(self, settings: &NodeSettings) {
        match self {
            Self::List(call) => {
                let result = list(&call.message);
                respond(call, ListParameters::Response { result });
            }
            Self::Get(call) => {
                let values = call.message.names.iter().map(|name| get(name, settings)).collect();
                respond(call, GetParameters::Response { values });
            }
            Self::Types(call) => {
                let types = call.message.names.iter().map(|name| get(name, settings).type_).collect();
                respond(call, GetParameterTypes::Response { types });
            }
            Self::Describe(call) => {
                let descriptors = call.message.names.iter().map(|name| describe(name, settings)).collect();
                respond(call, DescribeParameters::Response { descriptors });
            }
        }
    }
}

impl ParameterWrite {
    /// The call, unless it is refused for its size.
    fn admit(self) -> Option<Self> {
        if let Err(why) = check_parameters(self.parameters()) {
            self.refuse(why);
            return None;
        }
        Some(self)
    }

    pub fn refuse(self, why: String) {
        let verdicts = vec![Err(why); self.parameters().len().max(1)];
        self.answer(verdicts);
    }

    pub fn is_empty(&self) -> bool {
        self.parameters().is_empty()
    }

    fn parameters(&self) -> &[msg::Parameter] {
        match &self.call {
            SetCall::OneByOne(call) => &call.message.parameters,
            SetCall::Atomically(call) => &call.message.parameters,
        }
    }

    /// Hands the new values to `accept`, and gives the verdicts to answer with.
    ///
    /// Values that suit only each other, as those of a loaded file may, are accepted in any order.
    pub fn apply(&self, mut accept: impl FnMut(&Assignments) -> Verdict) -> Vec<Verdict> {
        let mut accept = |parameters| accept(&Assignments { parameters });
        let (all, together) = (self.parameters(), accept(self.parameters()));
        if matches!(self.call, SetCall::Atomically(_)) {
            return vec![together];
        }
        let mut verdicts = vec![together; all.len()];
        let mut may_succeed = all.len() > 1;
        while std::mem::take(&mut may_succeed) {
            for (verdict, one) in
                verdicts.iter_mut().zip(all.chunks(1)).filter(|(verdict, _)| verdict.is_err())
            {
                *verdict = accept(one);
                may_succeed |= verdict.is_ok();
            }
        }
        verdicts
    }

    /// `verdicts` are those of [`apply`](Self::apply).
    pub fn answer(self, verdicts: Vec<Verdict>) {
        let mut results = verdicts.into_iter().map(|verdict| SetParametersResult {
            successful: verdict.is_ok(),
            reason: verdict.err().unwrap_or_default(),
        });
        match self.call {
            SetCall::OneByOne(call) => respond(call, SetParameters::Response { results: results.collect() }),
            SetCall::Atomically(call) => {
                respond(
                    call,
                    SetParametersAtomically::Response { result: results.next().unwrap_or_default() },
                );
            }
        }
    }
}

impl Assignments<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name)
    }

    pub fn applied_to(&self, current: &NodeSettings) -> Result<NodeSettings, String> {
        let mut settings = current.clone();
        for msg::Parameter { name, value } in self.parameters {
            let fixed = || format!("{name} is read only when the node starts");
            if name == USE_SIM_TIME {
                let is_same =
                    from_message(value).and_then(|value| value.as_bool()) == Some(current.use_sim_time);
                is_same.then_some(()).ok_or_else(fixed)?;
                continue;
            }
            let parameter = NodeSettings::parameter(name).map_err(|error| error.to_string())?;
            let value =
                from_message(value).ok_or_else(|| format!("{name} must be {}", parameter.allowed()))?;
            settings.set(name, &value).map_err(|error| error.to_string())?;
            if FIXED.contains(&parameter.name) && settings.get(name) != current.get(name) {
                return Err(fixed());
            }
        }
        if settings.config.map.file.is_empty() != current.config.map.file.is_empty() {
            return Err("map.file can change to another file, but the choice between a file and the \
                        topic map is made when the node starts"
                .into());
        }
        let asked = settings.checked().map_err(|error| error.to_string())?;
        let mut settings = asked.clone();
        settings.adapt_to_nav2()?;
        match NodeSettings::parameters().iter().find(|each| settings.get(each.name) != asked.get(each.name)) {
            Some(overridden) => Err(format!("{} is fixed by nav2.enabled", overridden.name)),
            None => Ok(settings),
        }
    }
}

fn list(ListParameters::Request { prefixes, depth }: &ListParameters::Request) -> ListParametersResult {
    let shallow = |rest: &str| *depth == 0 || (rest.matches('.').count() as u64) < *depth;
    let under = |name: &str, prefix: &String| {
        name == prefix || name.strip_prefix(&format!("{prefix}.")).is_some_and(shallow)
    };
    let wanted = |name: &&str| {
        if prefixes.is_empty() { shallow(name) } else { prefixes.iter().any(|prefix| under(name, prefix)) }
    };
    let names: Vec<String> = names().filter(wanted).map(String::from).collect();
    let mut prefixes: Vec<String> =
        names.iter().filter_map(|name| Some(name.rsplit_once('.')?.0.into())).collect();
    prefixes.dedup();
    ListParametersResult { names, prefixes }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    NodeSettings::parameters().into_iter().map(|parameter| parameter.name).chain([USE_SIM_TIME])
}

/// The value of `name`, which is "not set" if there is no such parameter.
pub fn get(name: &str, settings: &NodeSettings) -> ParameterValue {
    if name == USE_SIM_TIME {
        return to_message(Value::Bool(settings.use_sim_time));
    }
    settings.get(name).map(to_message).unwrap_or_default()
}

fn describe(name: &str, settings: &NodeSettings) -> ParameterDescriptor {
    let type_ = get(name, settings).type_;
    let mut descriptor = ParameterDescriptor {
        name: name.into(),
        type_,
        read_only: FIXED.contains(&name),
        ..Default::default()
    };
    let Ok(parameter) = NodeSettings::parameter(name) else { return descriptor };
    descriptor.description = parameter.meaning.into();
    descriptor.additional_constraints = parameter.allowed();
    match parameter.range.clone().map(|range| range.into_inner()) {
        Some((from, to)) if type_ == INTEGER => {
            descriptor.integer_range.push(IntegerRange {
                from_value: from as i64,
                to_value: to as i64,
                step: 1,
            });
        }
        Some((from_value, to_value)) => {
            descriptor.floating_point_range.push(FloatingPointRange { from_value, to_value, step: 0.0 });
        }
        None => {}
    }
    descriptor
}

fn to_message(value: Value) -> ParameterValue {
    let blank = ParameterValue::default();
    match value {
        Value::Bool(bool_value) => ParameterValue { type_: BOOL, bool_value, ..blank },
        Value::Integer(integer_value) => ParameterValue { type_: INTEGER, integer_value, ..blank },
        Value::Number(double_value) => ParameterValue { type_: DOUBLE, double_value, ..blank },
        Value::Text(string_value) => ParameterValue { type_: STRING, string_value, ..blank },
    }
}

pub fn from_message(value: &ParameterValue) -> Option<Value> {
    match value.type_ {
        BOOL => Some(Value::Bool(value.bool_value)),
        INTEGER => Some(Value::Integer(value.integer_value)),
        DOUBLE => Some(Value::Number(value.double_value)),
        STRING => Some(Value::Text(value.string_value.clone())),
        // How `ros2 param` reads "[]", which is Nav2's way to write no footprint.
        BOOL_ARRAY if value.bool_array_value.is_empty() => Some(Value::Text(String::new())),
        _ => None,
    }
}
