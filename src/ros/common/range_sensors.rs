//! `LaserScan` and `PointCloud2`, as the core's scans and clouds.

use nalgebra::{Isometry3, Point3};
use r2r::QosProfile;
use r2r::sensor_msgs::msg::{LaserScan, PointCloud2, PointField};
use r2r::std_msgs::msg::Header;

use super::subscriptions::Subscriptions;
use crate::io::NodeConfig;
use crate::perceive::{Cloud, Scan};

/// What a sensor has measured. It is at the origin until it is placed.
pub enum Reading {
    Scan(Scan),
    Cloud(Result<Cloud, String>),
}

impl Reading {
    pub fn topic<'a>(&self, node: &'a NodeConfig) -> &'a str {
        match self {
            Self::Scan(_) => &node.scan_topic,
            Self::Cloud(_) => &node.cloud_topic,
        }
    }
}

pub type StampedReading = (Header, Reading);

/// Those of the sensors' topics that have a name.
pub fn topics(node: &NodeConfig) -> impl Iterator<Item = &str> {
    [&*node.scan_topic, &*node.cloud_topic].into_iter().filter(|topic| !topic.is_empty())
}

/// Subscribes to those of the sensors' topics that have a name.
pub fn subscribe<Event: Send + 'static>(
    subscriptions: &mut Subscriptions<Event>,
    node: &NodeConfig,
    event: fn(StampedReading) -> Event,
) -> r2r::Result<()> {
    if !node.scan_topic.is_empty() {
        subscriptions.subscribe(&node.scan_topic, QosProfile::sensor_data(), move |it| event(scan(it)))?;
    }
    if !node.cloud_topic.is_empty() {
        subscriptions.subscribe(
            &node.cloud_topic,
            QosProfile::sensor_data(),
            move |message: PointCloud2| {
                let cloud = points(&message).map(|points| Cloud { sensor: Isometry3::identity(), points });
                event((message.header, Reading::Cloud(cloud)))
            },
        )?;
    }
    Ok(())
}

fn scan(message: LaserScan) -> StampedReading {
    let scan = Scan {
        sensor: Isometry3::identity(),
        angle_min: message.angle_min.into(),
        angle_increment: message.angle_increment.into(),
        time_increment: message.time_increment.into(),
        range_min: message.range_min.into(),
        range_max: message.range_max.into(),
        ranges: message.ranges,
    };
    (message.header, Reading::Scan(scan))
}

fn points(cloud: &PointCloud2) -> Result<Vec<Point3<f32>>, String> {
    let [step, width, height] = [cloud.point_step, cloud.width, cloud.height].map(|count| count as usize);
    // Some drivers leave `row_step` unset.
    let row_step = (cloud.row_step as usize).max(step * width);
    if [step, width, height].contains(&0) {
        return Err("it has no points".into());
    } else if row_step.checked_mul(height).is_none_or(|needed| needed > cloud.data.len()) {
        return Err(format!("its {} bytes are too few for {width} × {height} points", cloud.data.len()));
    }
    let (x, y, z) = (axis(cloud, "x")?, axis(cloud, "y")?, axis(cloud, "z")?);
    let rows = cloud.data.chunks_exact(row_step).take(height);
    let points = rows.flat_map(|row| row.chunks_exact(step).take(width));
    points
        .map(|point| Some(Point3::new(x(point)?, y(point)?, z(point)?)))
        .collect::<Option<_>>()
        .ok_or_else(|| "its x, y or z lies beyond point_step".into())
}

/// What reads the field `name` from a point's bytes.
fn axis(cloud: &PointCloud2, name: &str) -> Result<impl Fn(&[u8]) -> Option<f32> + use<>, String> {
    let [single, double] = [PointField::FLOAT32 as u8, PointField::FLOAT64 as u8];
    let field = cloud.fields.iter().find(|it| it.name == name && [single, double].contains(&it.datatype));
    let field = field.ok_or_else(|| format!("it has no field {name} of type FLOAT32 or FLOAT64"))?;
    let (offset, format) = (field.offset as usize, (field.datatype == double, cloud.is_bigendian));
    Ok(move |point: &[u8]| {
        let bytes = point.get(offset..)?;
        Some(match format {
            (false, false) => f32::from_le_bytes(*bytes.first_chunk()?),
            (false, true) => f32::from_be_bytes(*bytes.first_chunk()?),
            (true, false) => f64::from_le_bytes(*bytes.first_chunk()?) as f32,
            (true, true) => f64::from_be_bytes(*bytes.first_chunk()?) as f32,
        })
    })
}
