//! A bundle on its way into a store.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::backend::{Backend, BundleRow};
use super::error::{Error, Result};
use crate::base::diagnostic::{Diagnostic, Report, Severity, quoted};
use crate::import::codes::{MISPLACED_TIMER, UNUSABLE_SCHEDULE};
use crate::import::{Bundle, Document, Loader};
use crate::runtime::AD_HOC;
use crate::timer::Workflow;
use crate::timer::codes::{EMPTY_TIMER, FOREIGN_EXPRESSION};
use crate::timer::schedule::Weekdays;
use crate::{Engine, Limits};

/// The workflows of a timer file, BPMN or Mendix project, ready to store.
#[derive(Clone, Debug)]
pub struct Deployment {
    /// The bundle's JSON.
    pub(super) bundle: String,
    pub(super) digest: i64,
    pub(super) workflows: Vec<Arc<Workflow>>,
    /// The workflows were compiled from that JSON, as every later start will compile them.
    is_reloaded: bool,
    pub(crate) warnings: Report,
    /// The warnings of timers that can never fire, which keep it from becoming a new version.
    pub(super) lost_timers: Option<Report>,
    /// The file that it is offered as, which is empty if that has no name.
    pub(super) file: Option<String>,
}

impl Deployment {
    /// Takes a document's bundle. A store refuses it while the document warns of a timer that can
    /// never fire, unless that version is stored already.
    ///
    /// # Errors
    /// Fails if the document has an error, or no workflow.
    pub fn new(document: Document) -> Result<Self, Error> {
        let (bundle, digest) = (serde_json::to_string(&document.bundle)?, of(&document.bundle));
        let warnings = Report::new(document.source.clone(), document.diagnostics.clone());
        let lost_timers = lost_timers(&document);
        let workflows = workflows(document)?;
        Ok(Self {
            bundle,
            digest,
            workflows,
            is_reloaded: false,
            warnings,
            lost_timers,
            file: None,
        })
    }

    /// Makes it deploy only if it differs from the last one that was given this way. A program
    /// can then offer its files at every start, without undoing what was deployed since. On a
    /// shared store, it never brings back an earlier version.
    #[must_use]
    pub fn if_changed(self) -> Self {
        Self { file: Some(String::new()), ..self }
    }

    /// As [`Deployment::if_changed`]. Besides, a workflow that last came from this path and is no
    /// longer in it loses its `start` timers.
    #[must_use]
    pub fn as_file(self, path: impl AsRef<Path>) -> Self {
        // Links are not followed: `current/a.bpmn` is one file through all releases.
        let path = std::path::absolute(&path).unwrap_or_else(|_| path.as_ref().into());
        let path = path.display().to_string();
        // On Windows `C:\Flows` and `c:\flows` are one folder.
        Self { file: Some(if cfg!(windows) { path.to_lowercase() } else { path }), ..self }
    }

    /// The names of its workflows.
    pub fn workflows(&self) -> impl Iterator<Item = &str> {
        self.workflows.iter().map(|workflow| workflow.name.as_str())
    }

    /// Compiles what will be stored, so that what a store accepts it can also load.
    pub(crate) fn reload(&mut self, engine: &Engine) -> Result<()> {
        // Whether a file is stored already, only the transaction can tell.
        if let (Some(report), None) = (&self.lost_timers, &self.file) {
            return Err(report.clone().into());
        }
        if !self.is_reloaded {
            self.workflows = workflows(serde_json::from_str::<Bundle>(&self.bundle)?.load(engine))?;
            self.is_reloaded = true;
        }
        Ok(())
    }
}

fn lost_timers(document: &Document) -> Option<Report> {
    let mut codes = vec![&EMPTY_TIMER, &FOREIGN_EXPRESSION, &MISPLACED_TIMER];
    codes.extend(document.bundle.deploys_scheduled_events().then_some(&UNUSABLE_SCHEDULE));
    let lost = document.diagnostics.iter().filter(|found| codes.contains(&found.code));
    let errors = Vec::from_iter(lost.map(|found| Diagnostic {
        severity: Severity::Error,
        help: format!("{}; or allow `{}` to deploy without it", found.help, found.code.name),
        ..found.clone()
    }));
    (!errors.is_empty()).then(|| Report::new(document.source.clone(), errors))
}

fn workflows(document: Document) -> Result<Vec<Arc<Workflow>>> {
    let with_events = document.bundle.deploys_scheduled_events();
    let (workflows, left_out): (Vec<_>, Vec<_>) = document
        .into_workflows()?
        .into_iter()
        .partition(|it| with_events || !it.is_scheduled_event);
    let most = Limits::DEFAULT.name_bytes;
    let is_odd = |name: &&str| name.len() > most || name.contains('\0') || *name == AD_HOC;
    let message = match workflows.iter().map(|workflow| workflow.name.as_str()).find(is_odd) {
        None if workflows.is_empty() && !left_out.is_empty() => {
            "it has only scheduled events, which need `serve --scheduled-events`".to_owned()
        }
        None if workflows.is_empty() => "there is no workflow in it".to_owned(),
        None => return Ok(workflows.into_iter().map(Arc::new).collect()),
        Some(AD_HOC) => format!("the name `{AD_HOC}` is kept for the `schedule` command"),
        Some(odd) => {
            format!("the name {} is over {most} bytes or holds a null character", quoted(odd))
        }
    };
    Err(Error::Invalid(message))
}

/// A hash that is stored, and so the same in every release and on every machine.
pub(super) fn digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> i64 {
    let mut hasher = siphasher::sip::SipHasher::new();
    for text in texts {
        hasher.write(text.as_bytes());
        // No text holds this byte.
        0xFF_u8.hash(&mut hasher);
    }
    hasher.finish().cast_signed()
}

/// Leaves the settings out, so that a file is known again under other options. With its scheduled
/// events it holds other workflows, and so counts as another file.
fn of(bundle: &Bundle) -> i64 {
    digest(bundle.texts().chain(bundle.deploys_scheduled_events().then_some("scheduled events")))
}

/// Completes the bundles of format 1, which kept no settings, with those of this engine.
pub(super) fn upgrade_bundles(backend: &mut dyn Backend, engine: &Engine) -> Result<()> {
    #[derive(Deserialize)]
    struct Format1 {
        source: String,
        files: BTreeMap<String, String>,
        weekdays: Option<Weekdays>,
    }
    for row in backend.bundles()?.into_iter().filter(|row| row.digest.is_none()) {
        // A damaged one is left to be repaired.
        let Ok(Format1 { source, files, weekdays }) =
            serde_json::from_str(&backend.bundle(row.id)?)
        else {
            continue;
        };
        let bundle = Loader::new(engine).files(&files).weekdays(weekdays).text(&source).bundle;
        let row = BundleRow { digest: Some(of(&bundle)), ..row };
        backend.save_bundle(&row, &serde_json::to_string(&bundle)?)?;
    }
    Ok(())
}
