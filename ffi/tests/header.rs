//! Holds the header to the code.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(folder));
    let mut header = Vec::new();
    builder.with_src(folder.join("src/lib.rs")).generate().unwrap().write(&mut header);
    let path = folder.join("clearway.h");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, header).unwrap();
    } else {
        assert!(std::fs::read(path).unwrap() == header, "run UPDATE_DOCS=1 cargo test -p clearway-ffi");
    }
}
