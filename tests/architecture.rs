//! Holds the imports to docs/architecture.md, and each type's name to one type.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Module = Vec<String>;

/// A file's `use` lines as a name and its whole path, and the types that it declares.
#[derive(Default)]
struct File {
    imports: Vec<(String, Module)>,
    exports: Vec<(String, Module)>,
    types: Vec<String>,
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|end| *end == "rs").map(|_| path.into())),
    }
}

/// Spells out a `use` tree such as `super::{a::B, C}`.
fn paths(tree: &str, module: &Module) -> Vec<(String, Module)> {
    let (mut found, mut outer, mut path) = (Vec::new(), vec![module.clone()], module.clone());
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (names, mark) = piece.split_at(piece.len() - 1);
        let names = names.split(" as ").next().unwrap().split("::").map(str::trim);
        for name in names.clone() {
            match name {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" | "" => {}
                name => path.push(name.to_owned()),
            }
        }
        match names.last().filter(|name| !name.is_empty()) {
            None if mark == "{" => outer.push(path.clone()),
            last => found.extend(last.map(|name| (name.to_owned(), path.clone()))),
        }
        outer.truncate(outer.len() - usize::from(mark == "}"));
        path = outer.last().unwrap().clone();
    }
    found
}

fn files() -> BTreeMap<Module, File> {
    let read = |path: PathBuf| {
        let stem = path.with_extension("");
        let parts = stem.iter().skip(1).map(|part| part.to_str().unwrap().to_owned());
        let module: Module = parts.filter(|part| part != "mod" && part != "lib").collect();
        let (text, mut file) = (fs::read_to_string(path).unwrap(), File::default());
        for rest in text.match_indices('\n').map(|(end, _)| &text[end + 1..]) {
            let is_visible = rest.starts_with("pub");
            let rest = if is_visible { rest.split_once(' ').unwrap().1 } else { rest };
            match rest.split_once(' ') {
                Some(("use", tree)) => {
                    let list = if is_visible { &mut file.exports } else { &mut file.imports };
                    list.extend(paths(&tree[..=tree.find(';').unwrap()], &module));
                }
                Some(("struct" | "enum" | "trait", name)) => {
                    file.types.extend(
                        name.split(|c: char| !c.is_alphanumeric()).next().map(String::from),
                    );
                }
                _ => {}
            }
        }
        (module, file)
    };
    sources(Path::new("src")).into_iter().map(read).collect()
}

/// The file that declares what a path names, through any re-exports.
fn home(path: &[String], files: &BTreeMap<Module, File>) -> Module {
    let depth = (0..=path.len()).rfind(|&depth| files.contains_key(&path[..depth])).unwrap();
    let (module, rest) = path.split_at(depth);
    let file = &files[module];
    let mut known = file.exports.iter().chain(&file.imports);
    match known.find(|(name, to)| Some(name) == rest.first() && to != path) {
        Some((_, to)) if to.len() > module.len() + 1 || !to.starts_with(module) => {
            home(&[to, &rest[1..]].concat(), files)
        }
        _ => module.to_vec(),
    }
}

fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let files = files();
    let homes = |(module, file): (&Module, &File)| {
        let homes = file.imports.iter().map(|(_, path)| home(path, &files));
        (module.clone(), homes.filter(|home| home != module).collect())
    };
    files.iter().map(homes).collect()
}

#[test]
fn a_folder_imports_only_those_above_it() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let folders: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let rank =
        |module: &Module| folders.iter().position(|it| module.first().is_some_and(|own| own == it));
    for (module, homes) in imports().iter().filter(|(module, _)| !module.is_empty()) {
        for home in homes {
            assert!(rank(home) <= rank(module), "{module:?} imports {home:?}");
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let mut left = imports();
    loop {
        let (count, known) = (left.len(), left.clone());
        left.retain(|module, homes| {
            homes.iter().any(|home| known.contains_key(home))
                && known.values().any(|others| others.contains(module))
        });
        if left.len() == count {
            break;
        }
    }
    let circles: Vec<_> = left.keys().map(|module| module.join("::")).collect();
    assert!(circles.is_empty(), "these lie on or between circles: {circles:#?}");
}

#[test]
fn a_name_means_one_type() {
    let mut homes = BTreeMap::<_, Vec<_>>::new();
    for (module, file) in files() {
        file.types
            .into_iter()
            .for_each(|name| homes.entry(name).or_default().push(module.join("::")));
    }
    // Each command has its `Args`, and released programs use both of the other two.
    homes.retain(|name, modules| {
        modules.len() > 1 && !["Args", "Document", "Error"].contains(&&**name)
    });
    assert!(homes.is_empty(), "{homes:#?}");
}
