//! `.mpk` packages.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::model::*;

/// An archive of every file in a project's folder, each under the name that `rename` gives.
fn zipped(saved: &Saved, rename: fn(&str) -> String) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let entries = walkdir::WalkDir::new(saved.folder()).into_iter().map(Result::unwrap);
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        let name = entry.path().strip_prefix(saved.folder()).unwrap().to_str().unwrap();
        archive.start_file(rename(&name.replace('\\', "/")), SimpleFileOptions::default()).unwrap();
        archive.write_all(&std::fs::read(entry.path()).unwrap()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_package_reads_as_its_project_does() {
    let flow = microflow("Flow", &[], vec![variable("x", "String", "1")]);
    let model = Model::sales().with(&flow).with(&crate::workflows::approval());
    let layouts: [fn(&str) -> String; 3] = [
        |name| name.replace("App", "project"),
        |name| format!("My app/{name}"),
        |name| name.replace('/', "\\"),
    ];
    for (format, layout) in FORMATS.into_iter().flat_map(|it| layouts.map(|layout| (it, layout))) {
        let saved = model.save(format);
        saved.database().execute_batch("PRAGMA journal_mode = WAL").unwrap();
        saved.write("App.mpk", zipped(&saved, layout));
        for command in ["check", "compile", "schema"] {
            let [project, package] = ["App.mpr", "App.mpk"].map(|file| saved.run(&[command, file]));
            assert!(project.stdout.contains("Sales."));
            assert_eq!(package.stdout.replace(".mpk", ".mpr"), project.stdout, "{package:?}");
        }
    }
}

#[test]
fn a_package_that_cannot_be_used_says_why() {
    let pack =
        |version, rename| zipped(&Model { version, ..Model::sales() }.save(Format::V1), rename);
    let whole = pack("10.24.0", str::to_owned);
    let mut garbled = whole.clone();
    garbled[200..240].fill(0x55);
    let cases = [
        (pack("7.23.1", str::to_owned), "too old"),
        (pack("10.24.0", |_| "package.xml".to_owned()), "holds no app or module"),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (garbled, "damaged"),
        (b"\xff\xfe\x00".to_vec(), "not a Mendix project"),
    ];
    let saved = Model::sales().save(Format::V1);
    for (bytes, cause) in cases {
        saved.write("App.mpk", bytes);
        let run = saved.run(&["compile", "App.mpk"]);
        assert!(run.status == 1 && run.stderr.contains(cause), "{cause}: {run:?}");
    }
    // A folder holds a package for each widget.
    assert_eq!(saved.run(&["check", "."]).status, 0);
    saved.write("App.mpk", whole);
    let run = saved.run(&["compile", "App.mpk", "--limit", "file_bytes=5000"]);
    assert!(run.stderr.contains("larger than the limit"), "{run:?}");
}
