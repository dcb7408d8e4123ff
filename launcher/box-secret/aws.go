package main

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"boxwood/bus"
)

// awsCredential follows the SDK's whole chain. With no profile, that starts at the environment.
func awsCredential(ctx context.Context, profile string) (bus.Credential, error) {
	// Assuming a role needs a region, which a profile may leave out.
	loaded, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(profile), config.WithDefaultRegion("us-east-1"))
	if err != nil {
		return bus.Credential{}, err
	}
	keys, err := loaded.Credentials.Retrieve(ctx)
	if _, fromProcess := errors.AsType[*processcreds.ProviderError](err); fromProcess {
		// The SDK's message quotes what the process printed.
		return bus.Credential{}, errors.New("the profile's credential_process failed; run it by hand to see why")
	}
	if err != nil {
		return bus.Credential{}, err
	}
	credential := bus.Credential{Value: keys.SecretAccessKey, AccessKeyID: keys.AccessKeyID, SessionToken: keys.SessionToken}
	if keys.CanExpire {
		credential.Until = keys.Expires.Add(-renewEarly)
	}
	return credential, nil
}
