//! The set of closures, and its file.

use std::fs;
use std::time::{Duration, SystemTime};

use clearway::Point;
use clearway::io::ClosureFile;
use clearway::map::{Closure, ClosureError, Closures};

fn at(seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
}

fn closure(name: &str) -> Closure {
    let polygon = vec![Point::new(0.1, -0.2), Point::new(1.0 / 3.0, 1e-9), Point::new(691_234.5, 2.0)];
    Closure { name: name.into(), polygon, cost: None, ..Closure::default() }
}

fn load(text: &str) -> Result<Closures, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Closures::load(file.path()).map_err(|error| error.to_string())
}

#[test]
fn closures_are_replaced_by_name_and_expire_in_turn() {
    let mut closures = Closures::default();
    for (name, end) in [("a", Some(5)), ("b", Some(20)), ("c", None), ("a", Some(30))] {
        closures.add(Closure { expires: end.map(at), ..closure(name) }).unwrap();
    }
    assert!(closures.add(Closure { cost: Some(f64::NAN), ..closure("a") }).is_err());
    assert_eq!((closures.list().len(), closures.next_expiry()), (3, Some(at(20))));
    assert_eq!(closures.drop_expired(at(19)), []);
    assert_eq!(closures.drop_expired(at(20))[0].name, "b");
    assert!(closures.remove("a").is_some() && closures.remove("a").is_none());
    assert_eq!((closures.list(), closures.next_expiry()), (&[closure("c")][..], None));
}

#[test]
fn a_full_set_takes_replacements_only() {
    let mut closures = Closures::default();
    (0..1000).for_each(|number| closures.add(closure(&number.to_string())).unwrap());
    assert_eq!(closures.add(closure("more")), Err(ClosureError::TooMany));
    assert_eq!(closures.add(closure("7")), Ok(()));
}

#[test]
fn a_saved_file_reads_back_exactly_and_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut closures) = (folder.path().join("new/closures.yaml"), Closures::default());
    for name in ["007", "null", "yes", " aisle: 3 # \"süd\" ", "- [x]"] {
        closures.save(&file).unwrap();
        assert_eq!(Closures::load(&file).unwrap(), closures);
        let expires = Some(at(2_000_000_000) + Duration::from_nanos(1));
        closures.add(Closure { cost: Some(12.5), expires, ..closure(name) }).unwrap();
    }
    closures.save(&file).unwrap();
    assert_eq!(Closures::load(&file).unwrap(), closures);
    assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
}

#[test]
fn a_file_may_be_written_by_hand() {
    let text = "\u{feff}version: 1\r\nclosures:\r\n  - name: 12  # an aisle\r\n    \
                polygon: [[0, 0], [1, 0], [1, 1.5], [0, 0]]\r\n    expires: 1970-01-02 01:00:00+0100\r\n";
    let closures = load(text).unwrap();
    assert_eq!((closures.list()[0].name.as_str(), closures.next_expiry()), ("12", Some(at(86_400))));
    assert_eq!(load("version: 1\nclosures:\n# none today\n"), Ok(Closures::default()));
}

#[test]
fn mistakes_are_named() {
    let list = |entries: &str| format!("version: 1\nclosures: [{entries}]");
    let with = |more: &str| format!("{{name: a, polygon: [[0, 0], [1, 0], [1, 1]], {more}}}");
    for (text, expected) in [
        (String::new(), "version: 2"),
        ("version: 3\nzones: []".into(), "version 3"),
        (list(&with("cost: 100")), "from 1 to 99"),
        (list(&with("expiry: 3")), "unknown field `expiry`"),
        (list(&with("expires: 2030-01-31T18:00:00")), "date, time and zone"),
        (list(&[with(""), with("")].join(",")), "two closures are called \"a\""),
        (list("{name: a, polygon: [[0, 0], [1, 0]]}"), "2 vertices"),
        (list("{name: a, polygon: [[0, 0], [1, 0], [.nan, 1]]}"), "NaN"),
        (list("{name: a, polygon: [[0, 0], [1, 0], [1,5, 1]]}"), "line 2"),
        (list("{name: a, polygon: [[0, 0], [1, 0], [0, 1], [1, 1]]}"), "edges that cross"),
    ] {
        let message = load(&text).unwrap_err();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn writers_that_share_a_file_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("closures.yaml");
    let mut reader = ClosureFile::open(path.clone()).unwrap();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let mut file = ClosureFile::open(path.clone()).unwrap();
            scope.spawn(move || {
                for number in 0..15 {
                    file.amend(|all| all.add(closure(&format!("{writer} {number}")))).unwrap().unwrap();
                }
            });
        }
    });
    reader.reload().unwrap();
    assert_eq!(reader.closures().list().len(), 60);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn slow_and_one_way_zones_are_read_checked_and_saved() {
    let zone = |rule: &str| {
        load(&format!("version: 2\nclosures: [{{name: a, polygon: [[0, 0], [1, 0], [1, 1]], {rule}}}]"))
    };
    let zones = zone("speed_limit: 0.3, direction: 90deg").unwrap();
    let read = &zones.list()[0];
    assert_eq!(
        (read.speed_limit, read.direction, read.is_shut()),
        (Some(0.3), Some(90_f64.to_radians()), false)
    );
    assert!(
        zone("speed_limit: 0").unwrap_err().contains("0.001 to 50")
            && zone("direction: 90").unwrap_err().contains("deg")
    );

    let file = tempfile::tempdir().unwrap();
    zones.save(&file.path().join("zones.yaml")).unwrap();
    assert_eq!(Closures::load(&file.path().join("zones.yaml")).unwrap(), zones);
}

#[test]
fn a_missing_file_is_refused_where_its_name_is_plainly_a_slip() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("closures.yaml", "version: 1"), ("robot1.yaml", "version: 1"), ("site.yaml", "image: a")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let open = |name| ClosureFile::open_named(folder.path().join(name)).map_err(|error| error.to_string());
    for name in ["closurs.yaml", "Closures.yml", "closures", "closures.yaml.txt"] {
        assert!(open(name).unwrap_err().contains("closures.yaml holds closures"), "{name}");
    }
    assert!(open("typo/closures.yaml").unwrap_err().contains("nor a folder"));
    assert!(!open("closures.yaml").unwrap().is_missing());
    assert!(["annex.yaml", "robot2.yaml", "site2.yaml"].iter().all(|name| open(name).unwrap().is_missing()));
}

/// What `change` makes of a file with this `text`, which must then hold the closures in force.
fn amended(text: &str, change: impl FnOnce(&mut Closures) -> Result<(), ClosureError>) -> String {
    let saved = tempfile::NamedTempFile::new().unwrap();
    fs::write(&saved, text).unwrap();
    let mut file = ClosureFile::open(saved.path().into()).unwrap();
    file.amend(change).unwrap().unwrap();
    assert_eq!(&Closures::load(saved.path()).unwrap(), file.closures());
    fs::read_to_string(&saved).unwrap()
}

const BY_HAND: &str = "# Hall B
version: 2  # see the manual
closures:
  # Ask Ann first
  - name: Bob's ramp  # steep
    polygon: [[0, 0], [1, 0], [1, 1]]
    direction: 180deg

  # Until the repair
  - name: 'pit #2 '' #3'
    polygon:
      - [2, 0]  # by the door
      - [3, 0]
      - [3, 1]
";

#[test]
fn a_change_leaves_what_people_wrote() {
    assert!(amended(BY_HAND, |all| all.add(closure("spill"))).starts_with(BY_HAND));

    let comments =
        ["# Hall B", "# see the manual", "# Ask Ann first", "# steep", "# Until the", "# by the door"];
    let replaced = amended(BY_HAND, |all| all.add(closure("Bob's ramp")));
    let emptied = amended(BY_HAND, |all| {
        *all = Closures::default();
        Ok(())
    });
    assert!(replaced.contains("version: 1") && replaced.contains("      - [3, 0]\n"), "{replaced}");
    for text in [replaced, emptied.clone(), amended(&emptied, |all| all.add(closure("spill")))] {
        assert!(comments.iter().all(|comment| text.matches(comment).count() == 1), "{text}");
    }
    assert_eq!(emptied.matches('#').count(), comments.len(), "{emptied}");
}

#[test]
fn comments_stay_in_any_layout() {
    for text in [
        "# one\nversion: 1 # two",
        "# one\r\nclosures: [] # two\r\nversion: 1\r\n",
        "version: 1\nclosures: [ # one\n  {name: a, polygon: [[0, 0], [1, 0], [1, 1]]} # two\n  ]",
        "{version: 1, # one\n closures: [{name: \"a \\\" #\", polygon: [[0, 0], [1, 0], [1, 1]]}]} # two",
    ] {
        let new = amended(text, |all| all.add(closure("spill")));
        assert!(new.contains("# one") && new.contains("# two") && new.contains("spill"), "{new}");
    }
}
