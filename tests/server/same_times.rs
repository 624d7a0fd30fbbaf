//! Every front end gives a timer the same time. The npm package's tests play these cases too.

use serde_json::{Value, json};

use crate::common::{duetime_in, folder, run_command_vectors, vectors};
use crate::process::{Server, serve};

#[test]
fn the_front_ends_vectors_hold() {
    run_command_vectors("front-ends.jsonl");
}

#[test]
fn simulate_test_and_a_restarted_server_agree() {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    for case in vectors("same-times.jsonl") {
        let (id, file, due, context) =
            (&case["id"], text(&case["file"]), &case["due"], &case["context"]);
        let files = case["files"].as_object().unwrap().iter();
        let files: Vec<_> = files.map(|(name, it)| (&**name, it.as_str().unwrap())).collect();
        let home = folder(&files);
        let options = case["options"].as_object().unwrap().iter();
        let options: Vec<_> =
            options.map(|(key, it)| format!("--{}={}", key.replace('_', "-"), text(it))).collect();
        let run = |args: &[&str], stdin: &str| {
            let args: Vec<_> = args.iter().copied().chain(options.iter().map(|it| &**it)).collect();
            let run = duetime_in(home.path(), &args, stdin);
            assert_eq!(run.status, 0, "{id}: {}{}", run.stdout, run.stderr);
            run
        };

        let start = json!({"do": "start", "instance": "i", "context": context});
        let mut line = start.clone();
        line["at"] = "2027-03-01".into();
        let simulated = run(&["simulate", &file, "-", "--json"], &line.to_string());
        assert_eq!(&simulated.json()[0]["due"], due, "{id}");

        let keys = format!("file = '{file}'\ntimer = 't'\nnow = '2027-03-01'\nwant = [{due}]");
        run(&["test", "-"], &format!("[[test]]\n{keys}\ncontext = '{context}'"));

        let elsewhere = folder(&[]);
        let store = elsewhere.path().join("store.db").display().to_string();
        Server::start(serve(&store).arg(home.path().join(&file)).args(&options)).stop();
        drop(home);
        let server = Server::start(serve(&store).args(["--first-day-of-week", "friday"]));
        assert_eq!(&server.client.send(start)[0]["due"], due, "{id}");
    }
}
