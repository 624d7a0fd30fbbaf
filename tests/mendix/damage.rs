//! Projects that are damaged, too old or no projects at all.

use duetime::Engine;
use duetime::import::Loader;
use duetime::import::mendix::{Marketplace, Project};
use serde_json::json;

use crate::model::*;

/// Each command refuses the project, and says why.
#[track_caller]
fn assert_refused(saved: &Saved, cause: &str) {
    let commands = [&["check"][..], &["schema"], &["compile"], &["eval", "1", "--schema"]];
    for command in commands {
        let run = saved.run(&[command, &["App.mpr"]].concat());
        let said = run.stdout + &run.stderr;
        assert!(run.status == 1 && said.contains(cause), "{command:?}: {said}");
    }
}

#[test]
fn a_file_that_is_no_usable_project_says_what_it_is() {
    let saved = Model::sales().save(Format::V1);
    let whole = std::fs::read(saved.path()).unwrap();
    let cases: [(&[u8], &str); 5] = [
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"PK\x03\x04", "the package is damaged"),
        (b"", "it is empty"),
        (b"hello", "not a Mendix project"),
        (&whole[..whole.len() / 2], "the project is damaged"),
    ];
    for (contents, cause) in cases {
        saved.write("App.mpr", contents);
        assert_refused(&saved, cause);
    }
    for version in ["8.18.1.2", "7-build12649"] {
        assert_refused(&Model { version, ..Model::sales() }.save(Format::V1), "too old");
    }
    let saved = Model::sales().save(Format::V2);
    std::fs::remove_dir_all(saved.folder().join("mprcontents")).unwrap();
    assert_refused(&saved, "`mprcontents`");
}

#[test]
fn only_plain_tables_are_read() {
    let cases = [
        ("DROP TABLE _MetaData", "too old or damaged"),
        ("DROP TABLE _MetaData; DROP TABLE Unit", "not a Mendix project"),
        ("DELETE FROM Unit", "it has no module"),
        (
            "ALTER TABLE Unit RENAME TO Kept; CREATE VIEW Unit AS SELECT * FROM Kept",
            "no table of units",
        ),
        ("ALTER TABLE Unit ADD COLUMN Computed AS (1)", "no table of units"),
    ];
    for (change, cause) in cases {
        let saved = Model::sales().save(Format::V1);
        saved.database().execute_batch(change).unwrap();
        assert_refused(&saved, cause);
    }
}

/// Documents inside one another, built from the inside without recursion.
fn nested(depth: usize) -> Vec<u8> {
    let root = encode(&part("Microflow", json!({})));
    let mut bytes = root[..root.len() - 1].to_vec();
    for inside in (0..depth).rev() {
        bytes.extend(b"\x03a\0".iter().chain(&(5 + 8 * inside as u32).to_le_bytes()));
    }
    bytes.resize(bytes.len() + depth + 1, 0);
    let length = (bytes.len() as u32).to_le_bytes();
    bytes[..4].copy_from_slice(&length);
    bytes
}

#[test]
fn a_damaged_unit_is_reported_and_hides_no_other() {
    let slip = || microflow("Slip", &[], vec![variable("x", "String", "1")]);
    let model = || Model::sales().with(&slip());
    let mut garbled = encode(&slip());
    let end = garbled.len() - 1;
    garbled[end - 40..end].fill(0xFF);
    let folder = element("Projects$Folder", json!({}));
    // The last has 33 generalizations, which is one too many.
    let heir = |n: usize| entity(&format!("E{}", n + 1), &format!("Market.E{n}"), &[]);
    let chain = json!({"Entities": Vec::from_iter((0..33).map(heir))});
    let circle = json!({"Entities": [entity("A", "Market.A", &[])]});
    let large = part("Microflow", json!({"Documentation": "x".repeat(20_000)}));
    let cases = [
        (model().bytes("bad", "Sales", encode(&slip())[..50].to_vec()), "cut short or garbled"),
        (model().bytes("bad", "Sales", garbled), "cut short or garbled"),
        (model().bytes("Sales", "root", Vec::new()), "cut short or garbled"),
        (model().bytes("bad", "Sales", nested(2_000)), "nested too deeply"),
        (model().with(&microflow(&"x".repeat(2_000), &[], vec![])), "name that is too long"),
        (model().unit("bad", "Sales", &large), "larger than the limit"),
        (
            model().unit("a", "b", &folder).unit("b", "a", &folder).unit(
                "bad",
                "a",
                &microflow("Lost", &[], vec![]),
            ),
            "lead to no module",
        ),
        (model().unit("bad", "Market", &element("DomainModels$DomainModel", circle)), "never end"),
        (model().unit("bad", "Market", &element("DomainModels$DomainModel", chain)), "too many"),
    ];
    for ((model, cause), format) in
        cases.iter().flat_map(|case| FORMATS.map(|format| (case, format)))
    {
        let args = ["check", "App.mpr", "--json", "--limit", "file_bytes=18000"];
        let mut found = model.save(format).run(&args).json();
        found.sort_by_key(|line| line["code"].to_string());
        let [damage, slip] = &found[..] else { panic!("{cause}: {found:?}") };
        assert!(damage["message"].as_str().unwrap().contains(cause), "{cause}: {damage}");
        assert_eq!([&damage["code"], &slip["document"]], ["damaged-project", "Slip"]);
    }
}

#[test]
fn a_module_with_a_missing_unit_is_taken_on_trust() {
    let flow = microflow("Flow", &[], vec![variable("x", "String", "@Sales.ApiKey")]);
    let saved = Model::sales().with(&flow).save(Format::V2);
    std::fs::remove_file(saved.unit_file("key")).unwrap();
    let found = saved.run(&["check", "App.mpr", "--json"]).json();
    assert_eq!((found.len(), &found[0]["module"]), (1, &json!("Sales")));
    let commands = [&["schema"][..], &["compile"], &["check", "-e", "@Sales.ApiKey", "--schema"]];
    let runs = commands.map(|command| saved.run(&[command, &["App.mpr"]].concat()));
    assert!(runs.iter().all(|run| run.stderr.contains(".mxunit` is missing")), "{runs:?}");
    assert!(runs.iter().all(|run| !run.stderr.contains("damage = ")), "{runs:?}");
    assert_eq!(runs.map(|run| run.status), [1, 1, 0]);
}

#[test]
fn no_change_of_bytes_causes_a_panic() {
    let flow = microflow(
        "Flow",
        &[("Order", "Sales.Order")],
        vec![variable("x", "Decimal", "$Order/Total")],
    );
    let saved = Model::sales().with(&flow).with(&crate::workflows::approval()).save(Format::V1);
    let (whole, engine) = (std::fs::read(saved.path()).unwrap(), Engine::default());
    let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
    let (mut random, mut faulty) = (fastrand::Rng::with_seed(10), 0);
    for _ in 0..100 {
        let mut bytes = whole.clone();
        (0..3).for_each(|_| bytes[used[random.usize(..used.len())]] = random.u8(..));
        saved.write("App.mpr", bytes);
        if let Ok(project) = Project::open(&saved.path(), engine.limits()) {
            let found = project.check(&engine, Marketplace::Check).flat_map(|of| of.findings);
            let is_found = found.count() + project.damage().len() > 0;
            let document = Loader::new(&engine).path(&saved.path()).unwrap();
            faulty += usize::from(is_found || document.has_errors());
        }
    }
    assert!(faulty > 25, "only {faulty} were noticed");
}
