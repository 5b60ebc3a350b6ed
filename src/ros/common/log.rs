//! The node's log, and what it has to say in diagnostics.

/// Why a node could not start or go on.
pub type Fatal = Box<dyn std::error::Error>;

/// How one part of a node is doing.
#[derive(Clone)]
pub enum Health {
    Ok(String),
    Warn(String),
    Error(String),
}

#[derive(Clone)]
pub struct Log(String);

impl Log {
    pub fn of(node: &r2r::Node) -> Self {
        Self(node.logger().to_owned())
    }

    pub fn inform(&self, text: &str) {
        r2r::log_info!(&self.0, "{}", printable(text));
    }

    pub fn warn(&self, text: &str) {
        r2r::log_warn!(&self.0, "{}", printable(text));
    }
}

/// Messages quote outside text, and r2r panics on a NUL.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
