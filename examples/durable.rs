//! A timer that outlives the store that started it, with no HTTP server.

#[cfg(feature = "sqlite")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use duetime::Engine;
    use duetime::runtime::Command;
    use duetime::store::{Claim, Store};

    /// The keys of an event that this program needs.
    #[derive(serde::Deserialize)]
    struct Fired {
        instance: String,
        timer: String,
    }

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("duetime.db");

    let mut store = Store::sqlite(&path, Engine::default())?;
    store.deploy("workflow = 'Tea'\ntimers.steep.after = 'PT0.2S'")?;
    store.apply([Command::start("pot-1"), Command::enter("pot-1", "steep")])?;
    drop(store);

    let mut store = Store::sqlite(&path, Engine::default())?;
    loop {
        let wait = store.fire_due()?;
        for delivery in store.claim(&Claim::default())? {
            let Fired { instance, timer } = delivery.event.parse()?;
            println!("{timer} has fired for {instance}");
            store.ack(&[delivery.id])?;
        }
        match wait {
            Some(wait) => std::thread::sleep(wait),
            None => return Ok(()),
        }
    }
}

#[cfg(not(feature = "sqlite"))]
fn main() {
    eprintln!("this example needs the feature `sqlite`");
}
