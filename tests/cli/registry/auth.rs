//! Credentials reach the registry, and nothing else.

use super::fake::Fake;
use super::server::{Answer, Server};
use super::*;

const BASIC: &str = "Basic bWU6czNjci90";
/// `me:s3cr%2Ft`
const ENCODED_BASIC: &str = "Basic bWU6czNjciUyRnQ=";

/// Refuses any other Authorization header, and repeats it in the refusal.
fn guarded(expected: &'static str) -> Server {
    Fake::with(&[("orders-value", &order(&[ID]))]).serve_unless(move |request| {
        let given = request.header("authorization");
        (given != expected).then(|| Answer::new(401, json!({"message": format!("Bad login {given}")})))
    })
}

#[test]
fn basic_comes_from_the_environment_a_file_or_the_url() {
    let (server, scratch) = (guarded(BASIC), orders(&[ID]));
    let user = ("SCHEMAWARD_REGISTRY_USER", "me");
    scratch.write("password.txt", "s3cr/t\n");
    assert_passed(&check_with(&scratch, &server.url, &[], &[user, ("SCHEMAWARD_REGISTRY_PASSWORD", "s3cr/t")]));
    assert_passed(&check_with(
        &scratch,
        &server.url,
        &[],
        &[user, ("SCHEMAWARD_REGISTRY_PASSWORD_FILE", "password.txt")],
    ));
    assert_passed(&check(&scratch, &server.url.replace("://", "://me:s3cr%2Ft@")));

    assert_could_not_check(&check(&scratch, &server.url), &["status 401", "set SCHEMAWARD_REGISTRY_USER"]);
    assert_could_not_check(&check_with(&scratch, &server.url, &[], &[user]), &["SCHEMAWARD_REGISTRY_PASSWORD is not"]);
}

#[test]
fn a_bearer_token_goes_with_the_cloud_headers() {
    let server = guarded("Bearer t0ken");
    let variables = [
        ("SCHEMAWARD_REGISTRY_TOKEN", "t0ken"),
        ("SCHEMAWARD_REGISTRY_CLUSTER", "lsrc-1"),
        ("SCHEMAWARD_REGISTRY_IDENTITY_POOL", "pool-2"),
    ];
    assert_passed(&check_with(&orders(&[ID]), &server.url, &[], &variables));
    let first = &server.requests()[0];
    assert_eq!([first.header("target-sr-cluster"), first.header("confluent-identity-pool-id")], ["lsrc-1", "pool-2"]);
}

#[test]
fn an_oauth_token_is_kept_until_it_expires() {
    for (expires_in, is_renewed) in [(json!(3600), false), (json!("0"), true)] {
        let server = guarded("Bearer granted");
        let issuer = Server::start(move |_| Answer::ok(json!({"access_token": "granted", "expires_in": expires_in})));
        let variables = [
            ("SCHEMAWARD_REGISTRY_OAUTH_URL", &*format!("{}/token?tenant=1", issuer.url)),
            ("SCHEMAWARD_REGISTRY_CLIENT_ID", "me"),
            ("SCHEMAWARD_REGISTRY_CLIENT_SECRET", "s3cr/t"),
            ("SCHEMAWARD_REGISTRY_SCOPE", "schemas read"),
        ];
        assert_passed(&check_with(&orders(&[ID]), &server.url, &[], &variables));
        let asked = issuer.requests();
        assert_eq!(asked.len(), if is_renewed { server.requests().len() } else { 1 });
        assert_eq!(
            [&asked[0].line(), asked[0].header("authorization"), &asked[0].body],
            ["POST /token?tenant=1", ENCODED_BASIC, "grant_type=client_credentials&scope=schemas%20read"]
        );
    }
}

#[test]
fn an_issuer_that_does_not_decode_the_secret_gets_it_as_it_is() {
    let issuer = Server::start(|request| match request.header("authorization") {
        BASIC => Answer::ok(json!({"access_token": "granted"})),
        _ => Answer::new(401, json!({"error": "invalid_client"})),
    });
    let variables = [
        ("SCHEMAWARD_REGISTRY_OAUTH_URL", issuer.url.as_str()),
        ("SCHEMAWARD_REGISTRY_CLIENT_ID", "me"),
        ("SCHEMAWARD_REGISTRY_CLIENT_SECRET", "s3cr/t"),
    ];
    assert_passed(&check_with(&orders(&[ID]), &guarded("Bearer granted").url, &[], &variables));
}

#[test]
fn a_url_in_the_wrong_place_does_not_show_its_password() {
    let server = guarded(BASIC);
    let url = server.url.replace("://", "://me:s3cr@");
    for args in [&["check", &url][..], &["check", "--snapshot", &url], &["check", "--regisrty", &url], &[&url]] {
        let run = orders(&[ID]).run(args);
        assert_could_not_check(&run, &["does not follow `--registry`"]);
        assert!(!run.stderr.contains("s3cr"), "{}", run.stderr);
    }
}

#[test]
fn two_kinds_of_credential_are_an_error() {
    let server = guarded(BASIC);
    let url = server.url.replace("://", "://me:pw@");
    let run = check_with(&orders(&[ID]), &url, &[], &[("SCHEMAWARD_REGISTRY_TOKEN", "t0ken")]);
    assert_could_not_check(&run, &["more than one kind of registry credential"]);
}

#[test]
fn secrets_are_neither_printed_nor_saved() {
    let (server, scratch) = (guarded(BASIC), orders(&[ID, REGION]));
    let (right, wrong) = (server.url.replace("://", "://me:s3cr%2Ft@"), server.url.replace("://", "://me:s3cr@"));
    let refused =
        [check(&scratch, &wrong), check_with(&scratch, &server.url, &[], &[("SCHEMAWARD_REGISTRY_TOKEN", "s3cr")])];
    assert_could_not_check(&refused[0], &["Bad login Basic ***"]);
    assert_could_not_check(&refused[1], &["Bad login Bearer ***"]);

    let others = [
        check(&scratch, &right),
        pull(&scratch, &right, &[]),
        publish(&scratch, &right, &[]),
        check(&scratch, &right.replace("%2F", "/")),
        Run::of(scratch.command(&["pull", "--help"]).env("SCHEMAWARD_REGISTRY", &right)),
    ];
    let printed = refused.iter().chain(&others).map(|run| format!("{}{}", run.stdout, run.stderr));
    for text in printed.chain([scratch.read("registry.json")]) {
        assert!(!text.contains("s3cr") && !text.contains("bWU6"), "{text}");
    }
}
