//! An npm registry on loopback that has only the tarballs of one folder.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::thread;

use quiethand_clients::printed;
use serde_json::{Value, json};
use tiny_http::{Response, ResponseBox, Server};

use crate::VERSION;

pub struct Registry(Arc<Server>);

impl Registry {
    pub fn of(folder: &Path) -> Self {
        let registry = Self(Arc::new(Server::http("127.0.0.1:0").unwrap()));
        let (server, url, folder) = (registry.0.clone(), registry.url(), folder.to_owned());
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let response = answer(&folder, &url, request.url().trim_start_matches('/'));
                request.respond(response).ok();
            }
        });
        registry
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.0.server_addr())
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

/// `name` is a tarball's or a package's.
fn answer(folder: &Path, url: &str, name: &str) -> ResponseBox {
    if let Ok(tarball) = File::open(folder.join(name)) {
        return Response::from_file(tarball).boxed();
    }
    let tarball = format!("{name}-{VERSION}.tgz");
    if !folder.join(&tarball).exists() {
        return Response::empty(404).boxed();
    }
    let manifest = printed(Command::new("tar").arg("-xzOf").arg(folder.join(&tarball)).arg("package/package.json"));
    let mut manifest: Value = serde_json::from_str(&manifest).unwrap();
    manifest["dist"] = json!({"tarball": format!("{url}{tarball}")});
    let listing = json!({"name": name, "dist-tags": {"latest": VERSION}, "versions": {VERSION: manifest}});
    Response::from_string(listing.to_string()).boxed()
}
