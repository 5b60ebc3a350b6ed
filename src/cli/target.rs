//! A start, via point or goal as it is typed: coordinates, or a place's name.

use anyhow::{Result, bail};

use crate::geometry::Point;
use crate::io::text;
use crate::model::{Pose, Request};
use crate::route::roads::Places;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Pose(Pose),
    Named(String),
}

impl Target {
    /// `X,Y`, `X,Y,YAW` or a name.
    pub fn pose(text: &str) -> Result<Self, String> {
        if Places::is_like_coordinates(text) {
            pose(text).map(Self::Pose)
        } else {
            Ok(Self::Named(text.to_owned()))
        }
    }

    pub fn resolve(&self, places: &Places) -> Result<Pose> {
        match self {
            Self::Pose(pose) => Ok(*pose),
            Self::Named(name) if places.list().is_empty() => {
                bail!(
                    "{name:?} is not X,Y in finite numbers, such as 1.5,-2, and no --places file gives it as a name"
                )
            }
            Self::Named(name) => Ok(places.named(name)?.pose),
        }
    }
}

/// `X,Y` or `X,Y,YAW`.
pub fn pose(text: &str) -> Result<Pose, String> {
    let number = |text: &str| text::number(text).ok_or_else(|| format!("{text:?} is not a finite number"));
    let angle = |text: &str| text::angle(text, None).map_err(|problem| format!("{text:?} is {problem}"));
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y, ref yaw @ ..] if yaw.len() < 2 => Ok(Pose {
            position: Point::new(number(x)?, number(y)?),
            yaw: yaw.first().map(|yaw| angle(yaw)).transpose()?,
        }),
        _ => Err("expected X,Y or X,Y,YAW, such as 1.5,-2".into()),
    }
}

/// The request through these, in which a named place is never moved.
pub fn request(start: &Target, via: &[Target], goal: &Target, places: &Places) -> Result<Request> {
    let mut exact = Vec::new();
    let mut pose = |target: &Target| {
        let pose = target.resolve(places)?;
        exact.extend(matches!(target, Target::Named(_)).then_some(pose.position));
        anyhow::Ok(pose)
    };
    let (start, goal) = (pose(start)?, pose(goal)?);
    // A place's yaw is for standing there.
    let passed = |via: &Target| {
        let pose = pose(via)?;
        Ok(if matches!(via, Target::Named(_)) { pose.position.into() } else { pose })
    };
    let via = via.iter().map(passed).collect::<Result<_>>()?;
    Ok(Request { via, exact, ..Request::new(start, goal) })
}
