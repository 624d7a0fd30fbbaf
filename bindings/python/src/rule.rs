//! A compiled expression, evaluated against Python's own objects.

use std::sync::OnceLock;

use duetime::api::{self, Failure, Input, Inputs};
use duetime::{Instant, Json, Zone};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyType};
use smallvec::SmallVec;

use crate::errors::raise;
use crate::values::{Settled, helper, settle, to_python};

/// A compiled expression. Any number of threads can evaluate it. Make one with `compile`.
#[pyclass(frozen, module = "duetime")]
pub struct Rule {
    rule: api::Rule,
    members: Vec<Member>,
    inputs: Vec<(usize, bool)>,
    /// What is valid, but almost surely not meant.
    #[pyo3(get)]
    warnings: Py<PyAny>,
}

struct Member {
    owner: usize,
    key: Py<PyString>,
    /// Through such a name an expression could reach the interpreter's own objects.
    is_private: bool,
    /// A class whose members are attributes. Finding that out is slow, and it rarely varies.
    class: OnceLock<Py<PyType>>,
}

/// A member, or the name of the type that cannot have it.
type Found<'py> = Result<Option<Bound<'py, PyAny>>, String>;

impl Member {
    fn of<'py>(&self, owner: &Bound<'py, PyAny>) -> PyResult<Found<'py>> {
        let (py, key) = (owner.py(), self.key.bind(owner.py()));
        if let Ok(dict) = owner.cast::<PyDict>() {
            return Ok(Ok(dict.get_item(key)?));
        }
        if !self.class.get().is_some_and(|class| owner.is_exact_instance(class.bind(py))) {
            match helper(py, "kind_of")?.call1((owner,))?.extract()? {
                "object" => _ = self.class.set(owner.get_type().unbind()),
                "mapping" => return Ok(Ok(Some(owner.call_method1("get", (key,))?))),
                _ => return Ok(Err(owner.get_type().name()?.to_string())),
            }
        }
        Ok(Ok(if self.is_private { None } else { owner.getattr_opt(key)? }))
    }
}

impl Rule {
    pub fn new(py: Python<'_>, rule: api::Rule) -> PyResult<Self> {
        let info = rule.info();
        let members = info.members.iter().map(|member| Member {
            owner: member.owner,
            key: PyString::intern(py, member.key).unbind(),
            is_private: member.key.starts_with('_'),
            class: OnceLock::new(),
        });
        let warnings = api::to_json(info.warnings).map_err(|failure| raise(py, &failure))?;
        let warnings = helper(py, "warnings")?.call1((warnings,))?.unbind();
        Ok(Self { members: members.collect(), inputs: info.inputs, warnings, rule })
    }

    fn fetch<'py>(
        &self,
        context: Option<Bound<'py, PyAny>>,
        settled: &mut SmallVec<[Settled<'py>; 8]>,
    ) -> PyResult<()> {
        let mut found = SmallVec::<[Found<'py>; 12]>::new();
        found.push(Ok(context));
        for member in &self.members {
            found.push(match &found[member.owner] {
                Ok(Some(owner)) if !owner.is_none() => member.of(owner)?,
                absent => absent.clone(),
            });
        }
        for &(member, is_whole) in &self.inputs {
            settled.push(match &found[member] {
                Ok(Some(value)) => settle(value.clone(), is_whole)?,
                Ok(None) => Settled::Plain(Input::Empty),
                Err(kind) => {
                    Settled::Unreadable(format!("it is asked of a `{kind}`, not of an object"))
                }
            });
        }
        Ok(())
    }

    fn moment(
        &self,
        py: Python<'_>,
        now: Option<Bound<'_, PyAny>>,
        zone: Option<Bound<'_, PyAny>>,
    ) -> PyResult<(Instant, Zone)> {
        let [now, zone] = [now, zone].map(|given| given.map(|it| settle(it, false)).transpose());
        let (now, zone) = (now?, zone?);
        let [now, zone] = [&now, &zone].map(|given| match given {
            None => Input::Empty,
            // What is no value is refused as one of the wrong type is.
            Some(settled) => settled.input().unwrap_or(Input::Boolean(false)),
        });
        self.rule.moment(&now, &zone).map_err(|failure| raise(py, &failure))
    }
}

#[pymethods]
impl Rule {
    /// Its value. Only the members that it reads are touched.
    #[pyo3(signature = (context = None, *, now = None, zone = None))]
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        context: Option<Bound<'py, PyAny>>,
        now: Option<Bound<'py, PyAny>>,
        zone: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (now, zone) = self.moment(py, now, zone)?;
        let fail = |failure: Failure| raise(py, &failure);
        if let Some(json) = context.as_ref().and_then(|it| it.cast_exact::<PyString>().ok()) {
            return to_python(py, &self.rule.eval(&Json(json.to_str()?), now, zone).map_err(fail)?);
        }
        let mut settled = SmallVec::new();
        self.fetch(context, &mut settled)?;
        let inputs = Inputs(settled.iter().map(Settled::input));
        to_python(py, &self.rule.eval(&inputs, now, zone).map_err(fail)?)
    }
}
