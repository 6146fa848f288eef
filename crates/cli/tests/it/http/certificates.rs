//! Servers behind TLS, with certificates that no system trusts.

use std::process::Command;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::Listener;
use crate::support::{Project, Run, has};

const UNTRUSTED: &str = "its certificate is not trusted; name it, or its CA, in --ca-cert";

/// Writes `NAME.pem` and `NAME.key`, for 127.0.0.1.
fn make_certificate(project: &Project, name: &str, flags: &str) {
    let line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
         -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem {flags}"
    );
    let mut openssl = Command::new("openssl");
    openssl.args(line.split_whitespace());
    let made = openssl.current_dir(project.path(".")).output().unwrap();
    assert!(made.status.success(), "{made:?}");
}

/// Relays TLS to `server` under that certificate, until the tests end. Gives the origin.
fn behind_tls(server: &Listener, project: &Project, name: &str) -> String {
    let file = |ending| project.path(&format!("{name}.{ending}"));
    let chain = vec![CertificateDer::from_pem_file(file("pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(file("key")).unwrap();
    #[expect(deprecated, reason = "it is the provider that parity is built with")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(ring).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let acceptor = TlsAcceptor::from(Arc::new(config.with_single_cert(chain, key).unwrap()));
    let target = server.origin.replace("http://", "");
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_io().build().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let origin = format!("https://{}", listener.local_addr().unwrap());
    let relay = async move {
        while let Ok((client, _)) = listener.accept().await {
            let (handshake, target) = (acceptor.accept(client), target.clone());
            tokio::spawn(async move {
                let mut client = handshake.await?;
                let mut server = TcpStream::connect(target).await?;
                tokio::io::copy_bidirectional(&mut client, &mut server).await
            });
        }
    };
    std::thread::spawn(move || runtime.block_on(relay));
    origin
}

fn call(project: &Project, origin: &str, flags: &str) -> Run {
    let input = r#"'{"text": "let in"}'"#;
    project.parity(&format!("call --server {origin}/mcp echo {input} {flags}"))
}

#[test]
fn a_self_signed_certificate_is_accepted_only_if_it_is_named() {
    if !has("openssl") {
        return;
    }
    let (mut project, server) = (Project::empty(), Listener::start(""));
    make_certificate(&project, "own", "");
    make_certificate(&project, "other", "");
    let origin = behind_tls(&server, &project, "own");

    let run = call(&project, &origin, "--ca-cert other.pem");
    run.exits(3).says(&[UNTRUSTED]);
    let by_name = origin.replace("127.0.0.1", "localhost");
    let run = call(&project, &by_name, "--ca-cert own.pem");
    run.exits(3).says(&["for another host"]);
    assert!(server.received().is_empty());

    let run = call(&project, &origin, "--ca-cert own.pem --ca-cert other.pem");
    run.exits(0).says(&["let in"]);
    for variable in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"] {
        project = project.env(variable, "own.pem");
        call(&project, &origin, "").exits(0);
        project = project.env(variable, "gone.pem");
        let ignored = format!("{variable} is ignored: cannot read gone.pem");
        call(&project, &origin, "").exits(3).says(&[&ignored]);
    }
    for request in server.received() {
        assert_eq!(request.header("accept-encoding"), Some("identity"));
    }
}

#[test]
fn a_named_ca_serves_for_calls_logins_and_downloads() {
    if !has("openssl") {
        return;
    }
    let (project, server) = (Project::empty(), Listener::start(""));
    let project = project.env("PARITY_LOGINS", "logins.json");
    make_certificate(&project, "ca", "");
    make_certificate(&project, "other", "");
    let signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE";
    make_certificate(&project, "leaf", signed);
    let origin = behind_tls(&server, &project, "leaf");

    call(&project, &origin, "--ca-cert ca.pem").exits(0);
    call(&project, &origin, "--ca-cert leaf.pem").exits(0);
    for command in [
        format!("login {origin}/mcp"),
        format!("gate app=test-server --baseline {origin}/report.json"),
    ] {
        let before = server.received().len();
        let trusting = |file| project.parity(&format!("{command} --ca-cert {file}"));
        trusting("other.pem").says(&[UNTRUSTED]);
        assert_eq!(server.received().len(), before, "{command}");
        trusting("ca.pem").never_says("certificate");
        assert!(server.received().len() > before, "{command}");
    }
}

#[test]
fn a_named_file_without_a_certificate_is_a_mistake() {
    let project = Project::empty().file("key.pem", "no certificate");
    for (file, message) in [
        ("key.pem", "key.pem holds no certificate in PEM form"),
        ("gone.pem", "cannot read gone.pem"),
    ] {
        let run = project.parity(&format!("validate test-server --ca-cert {file}"));
        run.exits(2).says(&[message]);
    }
}
