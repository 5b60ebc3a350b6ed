//! The `follower` node: drives the planner's plans, and stops whenever it cannot trust what it knows.

mod pilot;
mod plans;
mod senses;
mod wheels;

use std::time::{Duration, UNIX_EPOCH};

use r2r::QosProfile;
use r2r::clearway::msg::{GoalStatus, WaypointPath};
use r2r::nav_msgs::msg::Odometry;
use r2r::rosgraph_msgs::msg::Clock;
use r2r::sensor_msgs::msg::LaserScan;
use r2r::tf2_msgs::msg::TFMessage;
use tokio::signal::unix::{SignalKind, signal};

use super::Fatal;
use super::arguments::{self, Settings, Source};
use super::clock::Beat;
use super::convert::since_epoch;
use super::footprints::{self, Offer};
use super::inbox::{Events, Inbox};
use super::node::every;
use super::outbox::LATCHED;
use super::parameters::{self, Change, Query};
use crate::config::Config;
use pilot::Pilot;

/// The planner's name, in the follower's namespace.
const PLANNER: &str = "clearway";

enum Event {
    Clock(Clock),
    Transforms { message: TFMessage, is_static: bool },
    Odometry(Box<Odometry>),
    Scan(LaserScan),
    Footprint(Offer),
    Plan(WaypointPath),
    Status(GoalStatus),
    Query(Query),
    Change(Change),
}

/// Runs the node until it is told to stop.
pub async fn run() -> Result<(), Fatal> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hangup = signal(SignalKind::hangup())?;
    let sources = arguments::sources(std::env::args().skip(1))?;
    let mut ros = r2r::Node::create(arguments::context(&sources)?, "follower", "")?;
    let mut settings = settings(&sources, &ros.fully_qualified_name()?)?;
    let bodies = footprints::Recorder::restore(&ros, &mut settings.config)?;
    let mut pilot = Pilot::new(&mut ros, &settings.config)?;
    let mut events = listen(ros, &settings)?;

    let period = Duration::from_secs_f64(settings.config.follow.rate.recip());
    let (mut wall_beat, mut sim_beat) = (every(period), Beat::new(period));
    let mut sim_time = None;
    let is_simulated = settings.use_sim_time;
    let now = |sim_time: Option<Duration>| if is_simulated { sim_time } else { UNIX_EPOCH.elapsed().ok() };
    pilot.keep_time(now(sim_time));
    loop {
        let event = tokio::select! {
            event = events.next() => Some(event.ok_or("the ROS thread has died")?),
            _ = wall_beat.tick(), if !is_simulated => None,
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
            _ = hangup.recv() => break,
        };
        if let Some(Event::Clock(Clock { clock })) = &event {
            sim_time = Some(since_epoch(clock));
        }
        pilot.keep_time(now(sim_time));
        match event {
            None => pilot.drive(&settings.config),
            Some(Event::Clock(Clock { clock })) if sim_beat.is_due(since_epoch(&clock)) => {
                pilot.drive(&settings.config)
            }
            Some(Event::Clock(_)) => {}
            Some(Event::Transforms { message, is_static }) => pilot.senses.locate(&message, is_static),
            Some(Event::Odometry(odometry)) => pilot.senses.measure(&odometry, pilot.now, &settings.config),
            Some(Event::Scan(scan)) => pilot.senses.see(scan),
            Some(Event::Footprint(offer)) => {
                bodies.hear(&offer);
                pilot.take_footprint(offer, &mut settings.config);
            }
            Some(Event::Plan(plan)) => pilot.take_plan(&plan, &settings.config),
            Some(Event::Status(status)) => pilot.hear(&status),
            Some(Event::Query(query)) => query.answer(&settings),
            Some(Event::Change(change)) => {
                configure(change, &mut settings.config);
                bodies.configure(&settings.config);
            }
        }
    }
    drop(pilot);
    events.close();
    Ok(())
}

/// The planner's sections of a parameter file apply to the follower too, so that both know one robot.
fn settings(sources: &[Source], name: &str) -> Result<Settings, Fatal> {
    let namespace = name.rsplit_once('/').map_or("", |(namespace, _)| namespace);
    let mut unset = Settings::default();
    (unset.config.robot.radius, unset.config.robot.max_speed) = (f64::NAN, f64::NAN);
    let mut settings = unset.with(sources, &[&format!("{namespace}/{PLANNER}"), name])?;
    let robot = &mut settings.config.robot;
    if let Some(footprint) = robot.footprint.as_ref().filter(|_| robot.radius.is_nan()) {
        // It counts only if the footprint is unset later.
        robot.radius = footprint.outer_radius();
    }
    for (name, value) in [("robot.radius", robot.radius), ("robot.max_speed", robot.max_speed)] {
        if value.is_nan() {
            return Err(format!("{name} is not set, and a robot is never driven by the default").into());
        }
    }
    settings.config.validate()?;
    Ok(settings)
}

fn configure(change: Change, config: &mut Config) {
    let apply = |batch: &parameters::Assignments| batch.applied_to(config).map(|changed| *config = changed);
    let verdicts = change.apply(apply);
    change.answer(verdicts);
}

fn listen(node: r2r::Node, Settings { config, use_sim_time }: &Settings) -> r2r::Result<Events<Event>> {
    let newest = || QosProfile::sensor_data().keep_last(1);
    let mut inbox = Inbox::new(node);
    for (topic, qos, is_static) in [("/tf", QosProfile::default(), false), ("/tf_static", LATCHED, true)] {
        inbox
            .subscribe(topic, qos.keep_last(100), move |message| Event::Transforms { message, is_static })?;
    }
    inbox.subscribe("odom", newest(), |odometry| Event::Odometry(Box::new(odometry)))?;
    if !config.node.scan_topic.is_empty() {
        inbox.subscribe(&config.node.scan_topic, QosProfile::sensor_data(), Event::Scan)?;
    }
    footprints::subscribe(&mut inbox, config, Event::Footprint)?;
    inbox.subscribe("plan_waypoints", LATCHED, Event::Plan)?;
    inbox.subscribe("goal_status", LATCHED, Event::Status)?;
    // Last, so that a step sees all that arrived with its tick.
    if *use_sim_time {
        inbox.subscribe("/clock", newest(), Event::Clock)?;
    }
    parameters::serve(&mut inbox, *use_sim_time, Event::Query, Event::Change)?;
    Ok(inbox.spin())
}
