artifact_location: /tmp/tmp8815ncz9/mlruns/0
creation_time: 1798212196645
experiment_id: '0'
last_update_time: 1798212196645
lifecycle_stage: active
name: Default
workspace: default
