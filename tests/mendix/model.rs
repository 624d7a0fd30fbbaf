//! Builds projects in both formats.

#[path = "../../fuzz/properties/units.rs"]
mod units;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Run, duetime_in};
pub use units::{encode, id};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    V1,
    V2,
}

pub const FORMATS: [Format; 2] = [Format::V1, Format::V2];

/// An element of a type such as `Microflows$EndEvent`.
pub fn element(ty: &str, mut keys: Value) -> Value {
    keys["$Type"] = ty.into();
    keys
}

/// An element of a flow.
pub fn part(kind: &str, keys: Value) -> Value {
    element(&format!("Microflows${kind}"), keys)
}

/// `String`, `Sales.Order`, `[Sales.Order]` or `=Sales.Status`.
pub fn data_type(name: &str) -> Value {
    match name.split_at(1) {
        ("[", entity) => element("DataTypes$ListType", json!({"Entity": entity.trim_matches(']')})),
        ("=", name) => element("DataTypes$EnumerationType", json!({"Enumeration": name})),
        _ if name.contains('.') => element("DataTypes$ObjectType", json!({"Entity": name})),
        _ => element(&format!("DataTypes${name}Type"), json!({})),
    }
}

pub fn entity(name: &str, parent: &str, attributes: &[(&str, &str)]) -> Value {
    let attribute = |&(name, ty): &(&str, &str)| {
        let (kind, enumeration) = ty.strip_prefix('=').map_or((ty, ""), |of| ("Enumeration", of));
        let ty = format!("DomainModels${kind}AttributeType");
        json!({"Name": name, "NewType": element(&ty, json!({"Enumeration": enumeration}))})
    };
    let descent = match parent {
        "" => element("DomainModels$NoGeneralization", json!({"HasCreatedDateAttr": true})),
        _ => element("DomainModels$Generalization", json!({"Generalization": parent})),
    };
    let attributes: Vec<Value> = attributes.iter().map(attribute).collect();
    json!({"$ID": format!("#{name}"), "Name": name, "Attributes": attributes, "MaybeGeneralization": descent})
}

fn association(name: &str, ends: [&str; 2], ty: &str, owner: &str) -> Value {
    let [parent, child] = ends.map(|end| format!("#{end}"));
    json!({"Name": name, "ParentPointer": parent, "ChildPointer": child, "Type": ty, "Owner": owner})
}

pub fn activity(kind: &str, keys: Value) -> Value {
    part(
        "ActionActivity",
        json!({"AutoGenerateCaption": true, "Caption": "Activity", "Action": part(kind, keys)}),
    )
}

pub fn variable(name: &str, ty: &str, value: &str) -> Value {
    let keys = json!({"VariableName": name, "VariableType": data_type(ty), "InitialValue": value});
    activity("CreateVariableAction", keys)
}

pub fn edge(from: &str, to: &str, cases: &[Value]) -> Value {
    let [from, to] = [from, to].map(|end| format!("#{end}"));
    part(
        "SequenceFlow",
        json!({"OriginPointer": from, "DestinationPointer": to, "CaseValues": cases}),
    )
}

/// A microflow whose start event has the id `start`, and whose nodes have the ids `0`, `1`, ….
pub fn graph(
    name: &str,
    parameters: &[(&str, &str)],
    nodes: Vec<Value>,
    edges: Vec<Value>,
) -> Value {
    let mut objects: Vec<Value> = nodes;
    objects.iter_mut().enumerate().for_each(|(at, node)| node["$ID"] = format!("#{at}").into());
    // The order of a flow's objects means nothing.
    objects.reverse();
    objects.push(part("StartEvent", json!({"$ID": "#start"})));
    objects.extend(parameters.iter().map(|(name, ty)| {
        part("MicroflowParameter", json!({"Name": name, "VariableType": data_type(ty)}))
    }));
    let keys = json!({
        "Name": name,
        "MicroflowReturnType": data_type("Void"),
        "ObjectCollection": {"Objects": objects},
        "Flows": edges,
    });
    part("Microflow", keys)
}

/// A microflow that runs through its nodes in order.
pub fn microflow(name: &str, parameters: &[(&str, &str)], nodes: Vec<Value>) -> Value {
    let from = |at: usize| at.checked_sub(1).map_or("start".to_owned(), |at| at.to_string());
    let edges = (0..nodes.len()).map(|at| edge(&from(at), &at.to_string(), &[])).collect();
    graph(name, parameters, nodes, edges)
}

pub struct Model {
    pub version: &'static str,
    /// Each unit's id, its container's id and its contents.
    pub units: Vec<(String, String, Vec<u8>)>,
}

impl Model {
    pub const SECRET: &str = "hunter2";

    /// The module `Sales` with a folder `Flows`, and the Marketplace module `Market`.
    pub fn sales() -> Self {
        let order = [
            ("Total", "Decimal"),
            ("Count", "Long"),
            ("Due", "DateTime"),
            ("Status", "=Sales.Status"),
        ];
        let mut owned = association("Order_Owner", ["Order", ""], "Reference", "Default");
        owned["Child"] = "System.User".into();
        let domain = json!({
            "Entities": [
                entity("Order", "", &order),
                entity("Rush", "Sales.Order", &[("Fee", "Decimal"), ("Mode", "=Absent.Mode")]),
                entity("Line", "", &[("Price", "Decimal")]),
                entity("Invoice", "System.FileDocument", &[("Paid", "Boolean")]),
            ],
            "Associations": [
                association("Line_Order", ["Line", "Order"], "Reference", "Default"),
                association("Invoice_Order", ["Invoice", "Order"], "Reference", "Both"),
                association("Order_Related", ["Order", "Order"], "ReferenceSet", "Default"),
            ],
            "CrossAssociations": [owned],
        });
        let value = |name: &str, dutch: &str| {
            let items = json!([{"LanguageCode": "en_US", "Text": name}, {"LanguageCode": "nl_NL", "Text": dutch}]);
            json!({"Name": name, "Caption": {"Items": items}})
        };
        let status =
            json!({"Name": "Status", "Values": [value("Open", "Open"), value("Paid", "Betaald")]});
        let key =
            json!({"Name": "ApiKey", "Type": data_type("String"), "DefaultValue": Self::SECRET});
        let settings = json!({"Settings": [
            element("Settings$ModelSettings", json!({"RoundingMode": "HalfEven", "FirstDayOfWeek": "Monday"})),
            element("Settings$LanguageSettings", json!({"DefaultLanguageCode": "nl_NL"})),
        ]});
        let module = |name, from_store| {
            element("Projects$ModuleImpl", json!({"Name": name, "FromAppStore": from_store}))
        };
        Self { version: "10.24.0.1", units: Vec::new() }
            .unit("root", "root", &element("Projects$Project", json!({})))
            .unit("settings", "root", &element("Settings$ProjectSettings", settings))
            .unit(
                "security",
                "root",
                &element("Security$ProjectSecurity", json!({"AdminPassword": Self::SECRET})),
            )
            .unit("Sales", "root", &module("Sales", false))
            .unit("Market", "root", &module("Market", true))
            .unit("Flows", "Sales", &element("Projects$Folder", json!({"Name": "Flows"})))
            .unit("domain", "Sales", &element("DomainModels$DomainModel", domain))
            .unit("status", "Flows", &element("Enumerations$Enumeration", status))
            .unit("key", "Sales", &element("Constants$Constant", key))
    }

    /// Adds a unit, or replaces the one with that id.
    pub fn unit(self, id: &str, container: &str, unit: &Value) -> Self {
        self.bytes(id, container, encode(unit))
    }

    pub fn bytes(mut self, id: &str, container: &str, contents: Vec<u8>) -> Self {
        self.units.retain(|(known, ..)| known != id);
        self.units.push((id.to_owned(), container.to_owned(), contents));
        self
    }

    /// Adds a document to the folder `Flows`.
    pub fn with(self, document: &Value) -> Self {
        let id = format!("document {}", self.units.len());
        self.unit(&id, "Flows", document)
    }

    /// Saves it as `App.mpr` in a folder of its own.
    pub fn save(&self, format: Format) -> Saved {
        let awkward = if cfg!(windows) { "a b#%é" } else { "a b?#%é" };
        let saved = Saved(tempfile::Builder::new().prefix(awkward).tempdir().unwrap());
        let database = saved.database();
        let contents = if format == Format::V1 { ", Contents BLOB" } else { "" };
        let tables = format!(
            "BEGIN; CREATE TABLE _MetaData (_ProductVersion TEXT);
             INSERT INTO _MetaData VALUES ('{}');
             CREATE TABLE Unit (UnitID BLOB PRIMARY KEY NOT NULL, ContainerID BLOB{contents});",
            self.version
        );
        database.execute_batch(&tables).unwrap();
        for (name, container, bytes) in &self.units {
            let (unit, container) = (id(name), id(container));
            if format == Format::V1 {
                database
                    .execute("INSERT INTO Unit VALUES (?, ?, ?)", params![unit, container, bytes])
                    .unwrap();
            } else {
                database.execute("INSERT INTO Unit VALUES (?, ?)", [unit, container]).unwrap();
                let file = saved.unit_file(name);
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, bytes).unwrap();
            }
        }
        database.execute_batch("COMMIT").unwrap();
        saved
    }
}

pub struct Saved(TempDir);

impl Saved {
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self) -> PathBuf {
        self.folder().join("App.mpr")
    }

    pub fn database(&self) -> Connection {
        let database = Connection::open(self.path()).unwrap();
        database.execute_batch("PRAGMA synchronous = OFF").unwrap();
        database
    }

    pub fn unit_file(&self, name: &str) -> PathBuf {
        let id = id(name);
        let first = u32::from_le_bytes(id[..4].try_into().unwrap());
        let [second, third] = [4, 6].map(|at| u16::from_le_bytes([id[at], id[at + 1]]));
        let rest = format!("{:016x}", u64::from_be_bytes(id[8..].try_into().unwrap()));
        let uuid = format!("{first:08x}-{second:04x}-{third:04x}-{}-{}", &rest[..4], &rest[4..]);
        self.folder().join(format!("mprcontents/{}/{}/{uuid}.mxunit", &uuid[..2], &uuid[2..4]))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder().join(name), contents).unwrap();
    }

    pub fn run(&self, args: &[&str]) -> Run {
        duetime_in(self.folder(), args, "")
    }
}
