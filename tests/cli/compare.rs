//! `clearway compare`.

use clearway::config::Algorithm;

use super::Desk;

#[test]
fn it_runs_every_finder_that_suits_and_recommends_one() {
    let desk = Desk::new();
    let run = desk
        .run("compare warehouse.yaml --trips 3 --format json --image all.svg --set search.time_limit=600");
    let (report, picture) = (run.json(), String::from_utf8(desk.read("all.svg")).unwrap());
    let rows = report["algorithms"].as_array().unwrap();
    assert_eq!((run.code, rows.len()), (0, Algorithm::ALL.len() - 1));
    for row in rows {
        assert!(row["solved"] == 3 && row["length"].as_f64() > Some(1.0), "{row}");
        assert!(picture.contains(&format!(">{}: ", row["algorithm"].as_str().unwrap())));
    }
    assert!(rows.iter().any(|row| row["algorithm"] == report["recommended"]));
}

#[test]
fn it_takes_given_trips_and_a_choice_of_finders() {
    let desk = Desk::new().with("trips.csv", "sx,sy,gx,gy\n2,2,27,10\n2,2,-5,0\n");
    let run = desk.run("compare warehouse.yaml --queries trips.csv --algorithms jps,rrt");
    assert_eq!((run.code, run.out.matches(" 1/2 ").count()), (1, 2), "{}", run.out);
    assert!(run.out.contains("rrt: goal_outside_map for --start 2,2 --goal -5,0"));
    assert!(run.out.lines().last().unwrap().contains("search.algorithm: "));
    let misspelt = desk.run("compare warehouse.yaml --algorithms rtt");
    assert!(misspelt.code == 2 && misspelt.errors.contains("rrt_star"), "{}", misspelt.errors);
}

#[test]
fn with_places_and_a_graph_it_drives_between_them_and_recommends_the_lanes() {
    let desk = Desk::new().with("places.yaml", include_str!("../../maps/places/warehouse.yaml"));
    desk.run("roadmap warehouse.yaml --output roads.geojson");
    let options = "--places places.yaml --graph roads.geojson --algorithms jps,roadmap,jps --format json";
    let report = desk.run(&format!("compare warehouse.yaml {options}")).json();
    assert!(report["trips"] == 6 && report["recommended"] == "roadmap", "{report}");
    assert!(report["algorithms"][0]["solved"] == 6 && report["algorithms"][2].is_null());
}
