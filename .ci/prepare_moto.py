"""Gives a fresh moto server a Glue registry and a user, turns its signature check on, and prints the user's keys."""

import json
import sys
import urllib.request

import boto3  # type: ignore[import-not-found]


def main(endpoint: str, region: str, registry: str) -> None:
    session = boto3.Session(aws_access_key_id="dummy", aws_secret_access_key="dummy", region_name=region)
    session.client("glue", endpoint_url=endpoint).create_registry(RegistryName=registry)

    iam = session.client("iam", endpoint_url=endpoint)
    policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "glue:*", "Resource": "*"}]}
    iam.create_user(UserName="ci")
    iam.put_user_policy(UserName="ci", PolicyName="glue", PolicyDocument=json.dumps(policy))
    key = iam.create_access_key(UserName="ci")["AccessKey"]

    # The body is how many more requests moto takes unsigned.
    request = urllib.request.Request(f"{endpoint}/moto-api/reset-auth", b"0", {"Content-Type": "text/plain"})
    urllib.request.urlopen(request, timeout=60).close()
    print(key["AccessKeyId"], key["SecretAccessKey"])


if __name__ == "__main__":
    main(*sys.argv[1:])
