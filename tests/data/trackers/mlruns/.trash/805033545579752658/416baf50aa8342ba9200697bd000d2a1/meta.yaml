artifact_uri: file:///a/416baf50aa8342ba9200697bd000d2a1/artifacts
deleted_time: 1798212196776
end_time: null
entry_point_name: ''
experiment_id: '805033545579752658'
lifecycle_stage: deleted
run_id: 416baf50aa8342ba9200697bd000d2a1
run_name: in the trash
source_name: ''
source_type: 4
source_version: ''
start_time: 1798212196761
status: 1
tags: []
user_id: user
