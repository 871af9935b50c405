//! A registry that fails is exit 2 with the cause; one that recovers is not noticed.

use super::fake::Fake;
use super::server::{Answer, Server};
use super::*;

fn registry() -> Fake {
    Fake::with(&[("orders-value", &order(&[ID]))])
}

fn always(answer: impl Fn() -> Answer + Send + 'static) -> Server {
    Server::start(move |_| answer())
}

fn check_once(server: &Server) -> Run {
    check_with(&orders(&[ID]), &server.url, &["--registry-retries", "0"], &[])
}

#[test]
fn check_without_the_flag_opens_no_connection() {
    let server = registry().serve();
    let scratch = Scratch::repo_with(&[("orders-value.avsc", &order(&[ID]))]);
    assert_passed(&pull(&scratch, &server.url, &[]));
    let before = server.connections();

    let remote = format!(r#"{{"$schema": "{0}/draft", "properties": {{"a": {{"$ref": "{0}/a.json"}}}}}}"#, server.url);
    scratch
        .write("orders-value.avsc", order(&[ID, REGION]))
        .write("remote.schema.json", remote);
    let addresses = ["SCHEMAWARD_REGISTRY", "AWS_ENDPOINT_URL", "ALL_PROXY"].map(|name| (name, &server.url));
    for args in [&["check"][..], &["check", "--snapshot", "registry.json"]] {
        assert_eq!(Run::of(scratch.command(args).envs(addresses)).code, 1);
    }
    assert_eq!(server.connections(), before);
}

#[test]
fn a_refusal_is_not_retried() {
    for status in [400, 401, 422] {
        let server = always(move || Answer::new(status, json!({"error_code": status, "message": "No way"})));
        assert_could_not_check(&check(&orders(&[ID]), &server.url), &[&format!("failed with status {status}: No way")]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_wrong_path_does_not_make_every_subject_new() {
    let server = registry().serve();
    assert_could_not_check(&check(&orders(&[ID]), &format!("{}/wrong", server.url)), &["status 404"]);

    let server = registry()
        .serve_unless(|request| request.path().ends_with("/versions").then(|| Answer::new(404, "\"Not Found\"")));
    assert_could_not_check(&check(&orders(&[ID]), &server.url), &["/versions failed with status 404"]);
}

#[test]
fn transient_failures_are_retried() {
    let mut failures = vec![
        Answer::with_header(429, "Retry-After: 0", ""),
        Answer::new(503, "<html>busy</html>"),
        Answer::Cut("HTTP/1.1 200 OK\r\nContent-Length: 90\r\n\r\n{\"compat"),
    ];
    let server = registry().serve_unless(move |_| failures.pop());
    assert_eq!(check(&orders(&[ID, REGION]), &server.url).rules(), [MISSING_FIELD]);
}

#[test]
fn retries_are_bounded() {
    let server = always(|| Answer::new(500, json!({"error_code": 50001, "message": "Store failed"})));
    let run = check_with(&orders(&[ID]), &server.url, &["--registry-retries", "2"], &[]);
    assert_could_not_check(&run, &["status 500: Store failed"]);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_server_that_asks_for_an_hour_is_left_alone() {
    let server = always(|| Answer::with_header(429, "Retry-After: 3600", "Slow down"));
    assert_could_not_check(&check(&orders(&[ID]), &server.url), &["status 429: Slow down"]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_cut_connection_is_an_error() {
    for bytes in ["", "HTTP/1", "HTTP/1.1 200 OK\r\nContent-Length: 90\r\n\r\n{}", "SSH-2.0-not-http\r\n"] {
        assert_could_not_check(&check_once(&always(move || Answer::Cut(bytes))), &["no answer from"]);
    }
}

#[test]
fn only_rocketmq_may_send_a_five_digit_status() {
    assert_could_not_check(&check_once(&always(|| Answer::new(40901, "{}"))), &["no answer from"]);
}

#[test]
fn a_stalled_connection_times_out() {
    for bytes in ["", "HTTP/1.1 200 OK\r\nContent-Length: 90\r\n\r\n{"] {
        let server = always(move || Answer::Stall(bytes));
        let flags = ["--registry-timeout", "1", "--registry-retries", "0"];
        assert_could_not_check(&check_with(&orders(&[ID]), &server.url, &flags, &[]), &["timed out after 1 s"]);
    }
}

#[test]
fn a_body_that_is_not_the_expected_json_is_an_error() {
    for body in ["<html>Sign in</html>", "", "null"] {
        assert_could_not_check(
            &check_once(&always(move || Answer::new(200, body))),
            &["not the JSON that was expected"],
        );
    }
}

#[test]
fn a_reply_has_a_size_limit() {
    let server = always(|| Answer::new(200, " ".repeat(33 << 20)));
    assert_could_not_check(&check_once(&server), &["larger than the limit of 32 MiB"]);
}

#[test]
fn a_servers_words_cannot_steer_the_terminal() {
    let run = check_once(&always(|| Answer::new(400, "\u{1b}[2Jgone\n::error::forged")));
    assert_could_not_check(&run, &["gone"]);
    assert!(!run.stderr.contains('\u{1b}') && !run.stderr.contains("\n::error"), "{}", run.stderr);
}

#[test]
fn a_redirect_is_followed_only_on_the_same_server() {
    let moved = |to: String| Answer::with_header(307, &format!("Location: {to}"), "");
    let server = registry().serve_unless(move |request| Some(moved(request.target.strip_prefix("/old")?.to_owned())));
    assert_eq!(check(&orders(&[ID, REGION]), &format!("{}/old", server.url)).rules(), [MISSING_FIELD]);

    let elsewhere = registry().serve();
    let target = elsewhere.url.clone();
    let server = Server::start(move |request| moved(format!("{target}{}", request.target)));
    let run = check_with(&orders(&[ID]), &server.url, &[], &[("SCHEMAWARD_REGISTRY_TOKEN", "t0ken")]);
    assert_could_not_check(&run, &["is redirected to", &elsewhere.url]);
    assert_eq!(elsewhere.connections(), 0);

    let server = Server::start(move |request| moved(request.target.clone()));
    assert_could_not_check(&check_once(&server), &["redirected more than 5 times"]);
}

#[test]
fn requests_go_through_the_proxy_unless_the_host_is_exempt() {
    let (direct, behind_proxy) = (registry().serve(), Fake::with(&[("orders-value", &order(&[ID, REGION]))]));
    let proxy = behind_proxy.serve_unless(|request| {
        (request.method == "CONNECT").then(|| Answer::Whole("HTTP/1.1 200 OK\r\n\r\n".to_owned()))
    });
    let address = proxy.url.replace("://", "://me:s3cret@");
    let code = |variables: &[(&str, &str)]| check_with(&orders(&[ID, REGION]), &direct.url, &[], variables).code;

    assert_eq!(code(&[("HTTP_PROXY", &address)]), 0);
    assert_eq!(proxy.requests()[0].header("proxy-authorization"), "Basic bWU6czNjcmV0");
    assert_eq!(direct.connections(), 0);
    assert_eq!(code(&[("HTTP_PROXY", &address), ("NO_PROXY", "localhost, 127.0.0.1")]), 1);
    assert_eq!(code(&[("HTTP_PROXY", &address), ("NO_PROXY", "127.0.0.0/8")]), 1);
    assert_eq!(code(&[("HTTPS_PROXY", &address)]), 1);
    assert_eq!(code(&[("ALL_PROXY", &proxy.url.replace("http", "socks5"))]), 2);
}
