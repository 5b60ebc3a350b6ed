//! Map files mean what they mean to map_server, however they were saved.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use clearway::Point;
use clearway::io::{FileError, Scenario};
use clearway::map::{Cell, OccupancyGrid};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageFormat, RgbaImage};

const YAML: &str = "image: plan d'étage.img\nresolution: 0.05\norigin: [1.0, 2.0, 0.0]\nnegate: 0\n\
                    occupied_thresh: 0.65\nfree_thresh: 0.25\n";
const GREYS: [u8; 6] = [0, 89, 90, 192, 205, 254];
const TRINARY: [i8; 6] = [100, 100, -1, 0, -1, 0];

fn load(yaml: impl AsRef<[u8]>, image: &[u8]) -> Result<OccupancyGrid, String> {
    load_with(OccupancyGrid::load, yaml, image)
}

fn load_with(
    read: fn(&Path) -> Result<OccupancyGrid, FileError>,
    yaml: impl AsRef<[u8]>,
    image: &[u8],
) -> Result<OccupancyGrid, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("map.yaml"), yaml).unwrap();
    fs::write(folder.path().join("plan d'étage.img"), image).unwrap();
    read(&folder.path().join("map.yaml")).map_err(|error| error.to_string())
}

fn pgm() -> Vec<u8> {
    [b"P5\n# saved\n6 1\n255\n", &GREYS[..]].concat()
}

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn each_mode_has_its_meaning() {
    let cells = |yaml: String| load(yaml, &pgm()).unwrap().data().to_vec();
    assert_eq!(cells(YAML.into()), TRINARY);
    assert_eq!(cells(YAML.replace("negate: 0", "negate: 1")), [0, -1, -1, 100, 100, 100]);
    assert_eq!(cells(format!("{YAML}mode: scale")), [100, 100, 99, 0, 0, 0]);
    assert_eq!(cells(format!("{YAML}mode: raw")), [0, 89, 90, -1, -1, -1]);
}

#[test]
fn a_grey_on_a_threshold_counts_as_beyond_it() {
    let yaml = YAML.replace("0.65", "0.6").replace("0.25", "0.4").replace("negate: 0", "negate: 1");
    assert_eq!(load(yaml, b"P2 4 1 255 153 152 103 102\n").unwrap().data(), [100, -1, -1, 0]);
}

#[test]
fn the_top_row_is_last_and_the_origin_turns_the_map() {
    let grid =
        load(YAML.replace("0.0]", "1.5707963267948966]"), b"P2 2 3 255 0 255 255 255 255 205\n").unwrap();
    assert_eq!(grid.data(), [0, -1, 0, 0, 100, 0]);
    assert!(grid.frame().to_world(Cell::new(0, 2).centre()).distance(Point::new(0.875, 2.025)) < 1e-12);
}

#[test]
fn every_kind_of_image_gives_the_same_cells() {
    let grey = DynamicImage::from(GrayImage::from_raw(6, 1, GREYS.into()).unwrap());
    let deep = GREYS.iter().flat_map(|&grey| [grey, grey]);
    let images = [
        encode(grey.clone(), ImageFormat::Png),
        encode(grey.to_luma16(), ImageFormat::Png),
        encode(grey.to_luma_alpha8(), ImageFormat::Png),
        encode(grey.to_rgb8(), ImageFormat::Png),
        encode(grey.to_rgba8(), ImageFormat::Png),
        encode(grey.to_rgba16(), ImageFormat::Png),
        encode(grey.clone(), ImageFormat::Bmp),
        encode(grey.clone(), ImageFormat::Tiff),
        encode(grey.to_rgb16(), ImageFormat::Tiff),
        encode(grey.to_rgb32f(), ImageFormat::Tiff),
        encode(grey.to_rgba8(), ImageFormat::Gif),
        b"P2\r\n# saved\r\n6 1\r\n255\r\n0 89 90\r\n192 205 254".into(),
        b"P5 6 1 65535\n".iter().copied().chain(deep).collect(),
    ];
    for (index, image) in images.iter().enumerate() {
        assert_eq!(load(YAML, image).unwrap().data(), TRINARY, "image {index}");
    }
    assert_eq!(load(YAML, b"P2 3 1 15 0 8 15\n").unwrap().data(), [100, -1, 0]);
}

#[test]
fn unexplored_space_stays_unknown_when_its_grey_has_drifted() {
    for free_thresh in ["0.25", "0.196"] {
        let grid = load(YAML.replace("0.25", free_thresh), b"P2 7 1 255 199 203 204 206 207 211 212\n");
        assert_eq!(grid.unwrap().data(), [-1, -1, -1, -1, -1, -1, 0]);
    }
}

#[test]
fn a_stray_lighter_grey_in_a_probabilistic_map_stays_free() {
    let map = GrayImage::from_fn(100, 1, |x, _| [if x == 0 { 207 } else { 205 }].into());
    assert_eq!(load(YAML, &encode(map, ImageFormat::Png)).unwrap().data()[..2], [0, -1]);
}

fn jpeg(image: impl Into<DynamicImage>, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    image.into().to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality)).unwrap();
    bytes
}

#[test]
fn a_jpeg_map_keeps_its_walls_and_its_unknown_space() {
    // A free room in unexplored space, with a thin wall round three sides.
    let map = GrayImage::from_fn(90, 70, |x, y| match (x, y) {
        (21..=68, 19..=50) => [254].into(),
        (20..=68, 18..=51) => [0].into(),
        _ => [205].into(),
    });
    let clean = load(YAML, &encode(map.clone(), ImageFormat::Png)).unwrap();
    for quality in [75, 90, 95] {
        let noisy = load(YAML, &jpeg(map.clone(), quality)).unwrap();
        let mut wrong = clean.data().iter().zip(noisy.data()).filter(|(clean, noisy)| clean != noisy);
        assert!(wrong.clone().all(|(&clean, _)| clean != 100), "a wall is lost at quality {quality}");
        // Ringing beside a wall may turn a lone pixel, which opens no way.
        assert_eq!(wrong.nth(1), None, "at quality {quality}");
    }
    let whole = jpeg(map, 90);
    assert!(load(format!("{YAML}mode: raw"), &whole).unwrap_err().contains("PNG or PGM"));
    assert!(load(YAML, &whole[..whole.len() * 3 / 4]).unwrap_err().contains("cut short"));
}

const WHITE: [u8; 4] = [255; 4];

/// An upright band of `paint` from column 20 to 29, with antialiased edges.
fn band(paint: [u8; 4], background: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(60, 40, |x, _| match x {
        20..30 => paint.into(),
        19 | 30 => std::array::from_fn(|channel| paint[channel].midpoint(background[channel])).into(),
        _ => background.into(),
    })
}

fn load_mask(mode: &str, image: &[u8]) -> Result<OccupancyGrid, String> {
    load_with(OccupancyGrid::load_mask, format!("{YAML}mode: {mode}"), image)
}

#[test]
fn paint_that_would_have_no_effect_on_a_mask_is_refused() {
    for (mode, paint, background, expected) in [
        ("trinary", [255, 165, 0, 255], WHITE, "at (1.98, 3.98), pixel 19, 0 from the top left"),
        ("trinary", [255, 165, 0, 255], WHITE, "paint zones opaque black"),
        ("trinary", [255, 255, 0, 255], WHITE, "the colour #ffff"),
        ("trinary", [0, 255, 0, 255], [0; 4], "RGB 0, "),
        ("trinary", [255, 192, 203, 255], [205, 205, 205, 255], "no effect"),
        ("trinary", [0, 0, 0, 128], [0; 4], "% opaque"),
        ("trinary", [128, 128, 128, 255], WHITE, "#808080"),
        ("scale", [255, 255, 0, 255], WHITE, "a dark grey"),
        ("raw", [255, 165, 0, 255], WHITE, "a grey from 1 to 100"),
    ] {
        let image = encode(band(paint, background), ImageFormat::Png);
        let message = load_mask(mode, &image).unwrap_err();
        assert!(message.contains("étage.img: ") && message.contains(expected), "{message}");
        assert!(load(YAML, &image).is_ok());
    }
    assert!(
        load_mask("trinary", &jpeg(band([255, 165, 0, 255], WHITE), 75)).unwrap_err().contains("no effect")
    );
    assert!(load_mask("scale", &jpeg(band([0, 0, 0, 255], WHITE), 75)).unwrap_err().contains("PNG or PGM"));
}

#[test]
fn dark_paint_marks_a_zone_on_any_blank_background_however_its_edge_is_blurred() {
    for paint in [[0, 0, 0, 255], [200, 0, 0, 255], [0, 0, 255, 255]] {
        let backgrounds = [WHITE, [0; 4], [205, 205, 205, 255], [128, 128, 128, 255]];
        let lossless = backgrounds.map(|background| encode(band(paint, background), ImageFormat::Png));
        for image in lossless.into_iter().chain([jpeg(band(paint, WHITE), 75)]) {
            let mask = load_mask("trinary", &image).unwrap();
            assert!(mask.data()[20..30] == [100; 10] && mask.data()[..19].iter().all(|&cell| cell <= 0));
        }
    }
}

#[test]
fn transparency_is_unknown_except_in_raw_mode() {
    let pixels = RgbaImage::from_raw(2, 1, vec![255, 255, 255, 254, 0, 0, 0, 0]).unwrap();
    let image = encode(pixels, ImageFormat::Png);
    assert_eq!(load(YAML, &image).unwrap().data(), [-1, -1]);
    assert_eq!(load(format!("{YAML}mode: raw"), &image).unwrap().data(), [-1, 0]);
}

#[test]
fn yaml_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{YAML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", YAML.replace('\n', "\r\n")),
        YAML.replace("negate: 0", "negate: false").replace("0.05", "5e-2"),
        YAML.replace("negate: 0", "negate: No").replace("0.05", "'0.05'"),
        YAML.replace("[1.0, 2.0, 0.0]", "\n- 1\n- 2\n- 0"),
        format!("---\n{YAML}mode: Trinary\nsaved_by: slam_toolbox"),
    ];
    for yaml in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(load(&yaml, &pgm()), Ok(load(YAML, &pgm()).unwrap()), "{}", yaml.escape_ascii());
    }
}

#[test]
fn bad_yaml_names_the_field() {
    for (from, to, expected) in [
        ("0.05", "0", "map.yaml: resolution is 0"),
        ("0.05", ".nan", "map.yaml: resolution is NaN"),
        ("0.05", "0,05", "map.yaml: resolution must be a number, not 0,05"),
        (", 0.0]", "]", "map.yaml: origin must be three numbers"),
        ("1.0,", ".inf,", "map.yaml: origin is [inf"),
        ("negate", "\tnegate", "line 4 is indented with a tab"),
        ("image: ", "image:\u{a0}", "line 1 has a no-break space"),
        ("image", "```yaml\nimage", "line 1 is a Markdown fence"),
        ("negate: 0", "", "map.yaml: negate is missing"),
        ("0.65", "65", "map.yaml: occupied_thresh must be a number from 0 to 1"),
        ("0.25", "0.75", "map.yaml: free_thresh (0.75) is above"),
        ("negate", "mode: binary\nnegate", "map.yaml: mode must be trinary, scale or raw"),
        ("plan d'étage", "gone", "gone.img: No such file"),
    ] {
        let message = load(YAML.replace(from, to), &pgm()).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn bad_images_are_named() {
    let png = encode(GrayImage::from_fn(64, 64, |x, y| [(x * y) as u8].into()), ImageFormat::Png);
    for (image, expected) in [
        (&b""[..], "not PGM, PNG, BMP, JPEG, TIFF or GIF"),
        (b"P5 6 1 255\nabc", "cut short"),
        (b"P2 6 1 255 1 2 3", "cut short"),
        (&png[..png.len() / 2], "cut short"),
        (b"P5 20000 20000 255\nabc", "cannot hold 20000 × 20000"),
        (b"P5 30000 30000 255\nabc", "over the limit of 400 million"),
        (b"P5 0 0 255\n", "empty"),
    ] {
        let message = load(YAML, image).unwrap_err();
        assert!(message.contains("étage.img: ") && message.contains(expected), "{message}");
    }
}

fn load_moving_ai(map: &str, scenarios: &str) -> Result<(OccupancyGrid, Vec<Scenario>), String> {
    let folder = tempfile::tempdir().unwrap();
    let (map_file, scenario_file) = (folder.path().join("a.map"), folder.path().join("a.scen"));
    fs::write(&map_file, map).unwrap();
    fs::write(&scenario_file, scenarios).unwrap();
    let grid = OccupancyGrid::load_moving_ai(&map_file).map_err(|error| error.to_string())?;
    let scenarios = Scenario::load_all(&scenario_file, grid.frame()).map_err(|error| error.to_string())?;
    Ok((grid, scenarios))
}

const MAP: &str = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.@T\r\nGS.\r\n";
const SCENARIOS: &str = "version 1\n0\tmy maps/a.map\t3\t2\t0\t0\t2\t1\t3.0\n\n";

#[test]
fn moving_ai_rows_count_from_the_top() {
    let (grid, scenarios) = load_moving_ai(MAP, SCENARIOS).unwrap();
    assert_eq!(grid.data(), [0, 100, 100, 0, 0, 0]);
    assert_eq!(scenarios, [Scenario { start: Cell::new(0, 0), goal: Cell::new(2, 1), optimal_length: 3.0 }]);
}

#[test]
fn bad_moving_ai_files_name_the_line() {
    for (from, to, expected) in [
        ("GS.", "GS", "a.map: line 6: expected 3 cells"),
        ("GS.", "", "a.map: line 6: expected 2 rows"),
        ("GS.", "GS?", "a.map: line 6: expected only"),
        ("height 2", "height 9999999999", "over the limit"),
        ("\t3\t2", "\t4\t2", "a.scen: line 2: expected the map's size"),
        ("\t2\t1", "\t3\t1", "a.scen: line 2: expected a cell of the map"),
    ] {
        let message = load_moving_ai(&MAP.replace(from, to), &SCENARIOS.replace(from, to)).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
