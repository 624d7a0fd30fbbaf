//! A text, and the part of the compiler that each question about it goes to.

use super::answers::{Completions, Highlight, Hint, Hover, SignatureHelp};
use super::language::Language;
use super::sample::Sample;
use super::{expression, firings, scenario, schedule, toml};
use crate::Engine;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::time::Zone;
use crate::import::{self, Files, Format, Loader};
use crate::runtime::simulate::KnownNames;
use crate::timer::{Expects, Site, SourceText};

/// One version of a text, analysed.
#[derive(Clone, Debug)]
pub struct Document {
    language: Language,
    engine: Engine,
    file: import::Document,
    /// Those that a scenario can use.
    names: KnownNames,
}

impl Document {
    /// Analyses a text. `files` supplies the schema and the calendars that a timer file names.
    pub fn new(
        source: &str,
        language: Language,
        engine: &Engine,
        files: Option<&dyn Files>,
    ) -> Self {
        let loader = Loader::new(engine);
        Self::load(source, language, files.into_iter().fold(loader, Loader::files))
    }

    pub(crate) fn load(source: &str, language: Language, loader: Loader<'_>) -> Self {
        let mut engine = loader.engine().clone();
        let plain = |diagnostics| {
            let mut file =
                import::Document { source: source.into(), diagnostics, ..Default::default() };
            file.sort_diagnostics();
            file
        };
        let file = match &language {
            Language::Timers => loader.format(Some(Format::Timers)).text(source),
            Language::Bpmn => loader.format(Some(Format::Bpmn)).text(source),
            Language::Scenario => return Self::scenario(source, None, None, &loader),
            Language::Project => plain(loader.check_project(source)),
            Language::Schema => {
                let (_, mut diagnostics) = import::read_schema(source);
                loader.environment().levels.apply(&mut diagnostics);
                plain(diagnostics)
            }
            Language::Expression(expected) => {
                let environment = loader.environment();
                engine = environment.engine.clone();
                let content = source.trim_start_matches('\u{FEFF}');
                let text = SourceText::verbatim(content, source.len() - content.len());
                let found = engine.check(content, expected.clone()).diagnostics;
                let mut diagnostics = found.into_iter().map(|found| text.place(found)).collect();
                environment.review(&mut diagnostics);
                let expects = Expects::Expression(expected.clone(), engine.clone());
                let sites = vec![Site { text, expects, workflow: 0, timer: 0 }];
                import::Document { sites, ..plain(diagnostics) }
            }
        };
        Self { language, engine, file, names: KnownNames::default() }
    }

    /// Analyses a scenario for a timer file or BPMN, in `zone` or else that file's.
    pub(crate) fn scenario(
        source: &str,
        file: Option<import::Document>,
        zone: Option<Zone>,
        loader: &Loader<'_>,
    ) -> Self {
        let (diagnostics, names) = scenario::check(source, file, zone, loader);
        let file = import::Document { source: source.into(), diagnostics, ..Default::default() };
        Self { language: Language::Scenario, engine: loader.engine().clone(), file, names }
    }

    /// The text.
    pub fn source(&self) -> &str {
        &self.file.source
    }

    /// Every error and warning, in the order of the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.file.diagnostics
    }

    /// The engine with the schema and the variables that a timer file gives.
    pub fn engine(&self) -> Engine {
        let own = self.file.definitions.first().map(|workflow| workflow.engine(&self.engine));
        own.unwrap_or_else(|| self.engine.clone())
    }

    /// What may be typed at `offset`, the likeliest first. Where no schema describes a variable,
    /// its members come from the JSON `context` and from their use elsewhere in the text.
    pub fn complete(&self, offset: usize, context: Option<&str>) -> Completions {
        let offset = self.source().floor_char_boundary(offset);
        let found = match self.site_at(offset) {
            Some((site, cursor)) => {
                let found = match &site.expects {
                    Expects::Expression(expected, engine) => {
                        let uses = expression::Uses { sites: &self.file.sites, offset, context };
                        expression::complete(site.text.as_str(), cursor, expected, engine, &uses)
                    }
                    Expects::Schedule(form) => {
                        schedule::complete(site.text.as_str(), cursor, *form, &self.engine())
                    }
                };
                // Inside an escape such as `\u00e9` there is nothing to complete.
                let placed = found.map(|found| found.placed_in(&site.text));
                placed.filter(|found| found.span.touches(offset))
            }
            None if self.language == Language::Scenario => {
                scenario::complete(self.source(), offset, &self.names)
            }
            None if self.is_toml() => toml::complete(self.source(), offset, &self.language),
            None => None,
        };
        found.unwrap_or(Completions { span: Span::at(offset), items: Vec::new() })
    }

    /// What the thing at `offset` is: its type and meaning, or a timer's next firings.
    pub fn hover(&self, offset: usize, sample: &Sample<'_>) -> Option<Hover> {
        let source = self.source();
        match self.site_at(offset) {
            Some((Site { text, expects: Expects::Expression(expected, engine), .. }, cursor)) => {
                let sample = self.local(sample);
                let hover = expression::hover(text.as_str(), cursor, expected, engine, &sample)?;
                Some(Hover { span: text.to_file(hover.span), ..hover })
            }
            None if self.language == Language::Scenario => {
                scenario::hover(source, source.floor_char_boundary(offset), &self.names)
            }
            site => {
                let site = site.map(|(site, _)| site);
                let in_toml = || toml::hover(source, offset, &self.language, sample.now);
                firings::hover(&self.file, &self.engine, offset, site, sample)
                    .or_else(|| self.is_toml().then(in_toml)?)
            }
        }
    }

    /// The signatures of the call whose arguments hold `offset`.
    pub fn signature_help(&self, offset: usize) -> Option<SignatureHelp> {
        let (Site { text, expects: Expects::Expression(_, engine), .. }, cursor) =
            self.site_at(offset)?
        else {
            return None;
        };
        expression::signature_help(text.as_str(), cursor, engine)
    }

    /// The parts of the text that have a colour, in order and without overlap.
    pub fn highlights(&self) -> Vec<Highlight> {
        if self.language == Language::Scenario {
            return scenario::highlights(self.source());
        }
        let mut found = Vec::new();
        for Site { text, expects, .. } in &self.file.sites {
            let inside = match expects {
                Expects::Expression(_, engine) => expression::highlights(text.as_str(), engine),
                Expects::Schedule(_) => schedule::highlights(text.as_str()),
            };
            let placed = |part: Highlight| Highlight { span: text.to_file(part.span), ..part };
            found.extend(inside.into_iter().map(placed));
        }
        if self.is_toml() {
            let mut taken: Vec<Span> = found.iter().map(|part| part.span).collect();
            taken.sort_unstable();
            let is_free = |Highlight { span, .. }: &Highlight| {
                let next = taken.get(taken.partition_point(|it| it.end <= span.start));
                next.is_none_or(|it| it.start >= span.end)
            };
            found.extend(toml::highlights(self.source()).filter(is_free));
        }
        found.retain(|part| part.span.start < part.span.end);
        found.sort_by_key(|part| part.span);
        // BPMN events may share one timer definition.
        found.dedup();
        found
    }

    /// Notes to show inside `range`: when each timer would fire, or an expression's value.
    pub fn hints(&self, range: Span, sample: &Sample<'_>) -> Vec<Hint> {
        match (&self.language, &self.file.sites[..]) {
            (Language::Expression(_), [Site { text, .. }]) if !self.file.has_errors() => {
                let offset = self.source().trim_end().len();
                let hint = expression::hint(text.as_str(), offset, &self.engine, sample);
                hint.filter(|_| range.touches(offset)).into_iter().collect()
            }
            _ => firings::hints(&self.file, &self.engine, range, sample),
        }
    }

    /// The expression or schedule that holds an offset of the file, and the offset inside it.
    fn site_at(&self, offset: usize) -> Option<(&Site, usize)> {
        self.file.sites.iter().find_map(|site| Some((site, site.text.offset_of(offset)?)))
    }

    /// The same in the file's own zone, if it names one.
    fn local<'a>(&self, sample: &Sample<'a>) -> Sample<'a> {
        let own = self.file.definitions.first().and_then(|workflow| workflow.zone);
        Sample { zone: own.unwrap_or(sample.zone), ..*sample }
    }

    fn is_toml(&self) -> bool {
        match self.language {
            _ if self.source().len() > self.engine.limits().file_bytes => false,
            Language::Timers | Language::Project => true,
            Language::Schema => !import::is_json(self.source()),
            Language::Expression(_) | Language::Bpmn | Language::Scenario => false,
        }
    }
}
