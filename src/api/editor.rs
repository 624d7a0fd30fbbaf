//! The editors' questions, with places in the caller's unit.

use super::diagnostics::convert;
use super::expressions::Checked;
use super::query::LanguageName;
use super::session::PreparedQuery;
use crate::base::diagnostic::Span;
use crate::ide::{
    self, Completions, Highlight, Hint, Hover, Language, Sample, SignatureHelp, Utf16,
};

impl PreparedQuery<'_> {
    /// Finds every error and warning in a text of any language.
    pub(crate) fn check(&self) -> Checked {
        match self.query.language {
            None | Some(LanguageName::Expression) => self.check_expression(),
            Some(_) => {
                let diagnostics = self.diagnostics(self.analysed().diagnostics().to_vec());
                Checked { r#type: None, diagnostics }
            }
        }
    }

    /// What may be typed at the offset.
    pub(super) fn complete(&self) -> Completions {
        let (index, offset) = self.cursor();
        let mut found = self.analysed().complete(offset, self.query.context.as_deref());
        convert(&mut found.span, &index);
        found
    }

    /// What the thing at the offset is.
    pub(super) fn hover(&self) -> Option<Hover> {
        let (index, offset) = self.cursor();
        let mut found = self.analysed().hover(offset, &self.sample())?;
        convert(&mut found.span, &index);
        Some(found)
    }

    /// The signatures of the call whose arguments hold the offset.
    pub(super) fn signature(&self) -> Option<SignatureHelp> {
        self.analysed().signature_help(self.cursor().1)
    }

    /// The parts of the text that have a colour.
    pub(super) fn highlights(&self) -> Vec<Highlight> {
        let (index, mut found) = (self.index(), self.analysed().highlights());
        found.iter_mut().for_each(|part| convert(&mut part.span, &index));
        found
    }

    /// When each timer would fire if it were armed now, or an expression's value.
    pub(super) fn hints(&self) -> Vec<Hint> {
        let whole = Span::new(0, self.query.text.len());
        self.converted(self.analysed().hints(whole, &self.sample()))
    }

    /// Hints for the query's text, with their places in the caller's unit.
    pub(super) fn converted(&self, mut hints: Vec<Hint>) -> Vec<Hint> {
        let index = self.index();
        hints.iter_mut().for_each(|hint| hint.offset = index.units(hint.offset));
        hints
    }

    fn index(&self) -> Utf16<'_> {
        self.session.unit.index(&self.query.text)
    }

    fn cursor(&self) -> (Utf16<'_>, usize) {
        let index = self.index();
        let offset = index.bytes(self.query.offset);
        (index, offset)
    }

    fn analysed(&self) -> ide::Document {
        let language = match self.query.language.unwrap_or(LanguageName::Expression) {
            LanguageName::Expression => {
                Language::Expression(self.expected(&self.environment().engine))
            }
            LanguageName::Timers => Language::Timers,
            LanguageName::Bpmn => Language::Bpmn,
            LanguageName::Schema => Language::Schema,
            LanguageName::Scenario => {
                let file = self.query.file.as_ref().map(|file| self.loader.text(file));
                return ide::Document::scenario(&self.query.text, file, self.zone, &self.loader);
            }
        };
        ide::Document::load(&self.query.text, language, self.loader.clone())
    }

    fn sample(&self) -> Sample<'_> {
        let context = self.query.context.as_deref();
        Sample { now: self.now, zone: self.zone_or_utc(), context }
    }
}
