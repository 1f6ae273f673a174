AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Canary, a review of past trading decisions and a pair-hedging test bench.

Parameters:
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: '^$|^[^@\s]+@[^@\s]+$'
    ConstraintDescription: must be an e-mail address, or empty
    Description: Where alarms are sent. Leave it empty to see them only in CloudWatch.
  DigestEmail:
    Type: String
    Default: ""
    AllowedPattern: '^$|^[^@\s]+@[^@\s]+$'
    ConstraintDescription: must be an e-mail address, or empty
    Description: Where the week's result and trades are sent, each Saturday. Leave it empty for none.
  RefreshSchedule:
    Type: String
    Default: cron(30 6 * * ? *)
    Description: When the refresh runs, in New York time. Statements are ready by 05:00.
  BedrockModels:
    Type: String
    Default: "*"
    AllowedPattern: '^[\w.:*-]+$'
    Description: The Bedrock model ids that the agent decider may call, such as amazon.nova-*.
  ApiRequestsPerSecond:
    Type: Number
    Default: 20
    MinValue: 1
    Description: The steady rate above which the API answers 429.
  MaxMemoryMB:
    Type: Number
    Default: 3008
    AllowedValues: [512, 1024, 2048, 3008, 5120, 10240]
    Description: The most memory that any function gets. Some new AWS accounts allow only 512.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [7, 14, 30, 60, 90, 180, 365]
    Description: How long the functions' logs are kept.

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasDigestEmail: !Not [!Equals [!Ref DigestEmail, ""]]
  MemoryIsAtMost512: !Equals [!Ref MaxMemoryMB, "512"]
  MemoryIsAtMost1024: !Or [!Condition MemoryIsAtMost512, !Equals [!Ref MaxMemoryMB, "1024"]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64]
    Handler: app.handler
    Layers: [!Ref CoreLayer]
    Environment:
      Variables:
        CANARY_STACK: !Ref AWS::StackName
        CANARY_BUCKET: !Ref Bucket
        CANARY_TABLE: !Ref Table
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        POWERTOOLS_METRICS_NAMESPACE: Canary
        ARROW_DEFAULT_MEMORY_POOL: system # its own allocator holds on to freed memory

Resources:
  # ---- The store. It outlives the stack, unless the very first deployment fails.

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      VersioningConfiguration: {Status: Enabled}
      # A direct notification would make the bucket and the ingest role depend on each other.
      NotificationConfiguration:
        EventBridgeConfiguration: {EventBridgeEnabled: true}
      LifecycleConfiguration:
        Rules:
          # As long as the table can be wound back, so that a restored index finds its objects.
          - Id: OldVersions
            Status: Enabled
            NoncurrentVersionExpiration: {NoncurrentDays: 35}
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 2}
          - Id: Inbox
            Status: Enabled
            Prefix: inbox/
            ExpirationInDays: 14

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyOverTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  # ---- The code. Each function is a few lines over this layer.

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: x86_64
    Properties:
      LayerName: !Sub "${AWS::StackName}-core"
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  ModelsLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: x86_64
    Properties:
      LayerName: !Sub "${AWS::StackName}-models"
      ContentUri: layers/models
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  # ---- The API. It checks tokens itself, and only reads.

  HttpApi:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref ApiRequestsPerSecond
        ThrottlingBurstLimit: 50

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/api
      MemorySize: !If [MemoryIsAtMost512, !Ref MaxMemoryMB, 1024]
      Timeout: 29
      LoggingConfig: {LogGroup: !Ref ApiLogs}
      Events:
        EveryRoute:
          Type: HttpApi
          Properties:
            ApiId: !Ref HttpApi
            PayloadFormatVersion: "2.0"
        # These two are large and need no token, so a flood of them would cost the most.
        Assets:
          Type: HttpApi
          Properties:
            ApiId: !Ref HttpApi
            Method: GET
            Path: /assets/{file+}
            PayloadFormatVersion: "2.0"
            RouteSettings: {ThrottlingRateLimit: 1, ThrottlingBurstLimit: 10}
        Schema:
          Type: HttpApi
          Properties:
            ApiId: !Ref HttpApi
            Method: GET
            Path: /openapi.json
            PayloadFormatVersion: "2.0"
            RouteSettings: {ThrottlingRateLimit: 1, ThrottlingBurstLimit: 10}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
            # Without it, S3 reports a missing object as forbidden.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub "${Bucket.Arn}/identity"
                - !Sub "${Bucket.Arn}/snapshots/*"
                - !Sub "${Bucket.Arn}/market/*"
                - !Sub "${Bucket.Arn}/runs/*"
                - !Sub "${Bucket.Arn}/backtests/*"
            - Effect: Allow
              Action: ssm:GetParameter
              Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/canary/${AWS::StackName}/api/*"

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # ---- Files dropped under inbox/.

  IngestFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/ingest
      MemorySize: !Ref MaxMemoryMB
      EphemeralStorage: {Size: 4096}
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref IngestLogs}
      Events:
        Inbox:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.s3]
              detail-type: [Object Created]
              detail:
                bucket: {name: [!Ref Bucket]}
                object: {key: [{prefix: inbox/}]}
            DeadLetterConfig: {Arn: !GetAtt FailureQueue.Arn}
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}
      Policies:
        - Version: "2012-10-17"
          Statement:
            # A transaction is allowed by the actions inside it.
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:Query
                - dynamodb:Scan # once, to upgrade an earlier format
                - dynamodb:PutItem
                - dynamodb:DeleteItem
                - dynamodb:ConditionCheckItem
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: [s3:ListBucket, s3:ListBucketVersions]
              Resource: !GetAtt Bucket.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:GetObjectVersion]
              Resource: !Sub "${Bucket.Arn}/inbox/*"
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource:
                - !Sub "${Bucket.Arn}/identity"
                - !Sub "${Bucket.Arn}/originals/*"
                - !Sub "${Bucket.Arn}/evidence/*"
                - !Sub "${Bucket.Arn}/snapshots/*"
                - !Sub "${Bucket.Arn}/closes/*"
                - !Sub "${Bucket.Arn}/protection/*"
                - !Sub "${Bucket.Arn}/market/*"

  IngestLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # ---- The nightly refresh.

  RefreshStateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      DefinitionUri: functions/refresh/definition.asl.json
      DefinitionSubstitutions: {FunctionArn: !GetAtt RefreshFunction.Arn}
      Policies:
        - LambdaInvokePolicy: {FunctionName: !Ref RefreshFunction}
      Events:
        Nightly:
          Type: ScheduleV2
          Properties:
            Name: !Sub "${AWS::StackName}-refresh"
            ScheduleExpression: !Ref RefreshSchedule
            ScheduleExpressionTimezone: America/New_York
            Input: "{}"
            RetryPolicy: {MaximumRetryAttempts: 10, MaximumEventAgeInSeconds: 3600}
            DeadLetterConfig: {Arn: !GetAtt FailureQueue.Arn}

  RefreshFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/refresh
      Layers: [!Ref ModelsLayer] # for live runs
      MemorySize: !Ref MaxMemoryMB
      EphemeralStorage: {Size: 4096}
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref RefreshLogs}
      Environment:
        Variables:
          CANARY_DIGEST_TOPIC: !If [HasDigestEmail, !Ref DigestTopic, ""]
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:Query
                - dynamodb:Scan # once, to upgrade an earlier format
                - dynamodb:PutItem
                - dynamodb:DeleteItem
                - dynamodb:ConditionCheckItem
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource:
                - !Sub "${Bucket.Arn}/identity"
                - !Sub "${Bucket.Arn}/originals/*"
                - !Sub "${Bucket.Arn}/evidence/*"
                - !Sub "${Bucket.Arn}/snapshots/*"
                - !Sub "${Bucket.Arn}/closes/*"
                - !Sub "${Bucket.Arn}/protection/*"
                - !Sub "${Bucket.Arn}/market/*"
                - !Sub "${Bucket.Arn}/runs/*"
                - !Sub "${Bucket.Arn}/backtests/*"
            # Clean-up. No role can delete an original, or any old version.
            - Effect: Allow
              Action: s3:DeleteObject
              Resource:
                - !Sub "${Bucket.Arn}/evidence/*"
                - !Sub "${Bucket.Arn}/snapshots/*"
                - !Sub "${Bucket.Arn}/closes/*"
                - !Sub "${Bucket.Arn}/protection/*"
                - !Sub "${Bucket.Arn}/market/*"
                - !Sub "${Bucket.Arn}/runs/*"
                - !Sub "${Bucket.Arn}/backtests/*"
            - Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/canary/${AWS::StackName}/flex/*"
                - !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/canary/${AWS::StackName}/prices/*"
                - !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/canary/${AWS::StackName}/model/*"
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref DigestTopic
            # For live runs of the agent decider.
            - Effect: Allow
              Action: bedrock:InvokeModel
              Resource:
                - !Sub "arn:${AWS::Partition}:bedrock:*::foundation-model/${BedrockModels}"
                - !Sub "arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:inference-profile/*.${BedrockModels}"
                - !Sub "arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:project/default"

  RefreshLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # Apart from the alarms' topic, whose subscribers are not told any figure.
  DigestTopic:
    Type: AWS::SNS::Topic

  DigestSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasDigestEmail
    Properties:
      TopicArn: !Ref DigestTopic
      Protocol: email
      Endpoint: !Ref DigestEmail

  # ---- Backtests.

  BacktestStateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      DefinitionUri: functions/backtest/definition.asl.json
      DefinitionSubstitutions: {FunctionArn: !GetAtt BacktestFunction.Arn}
      Policies:
        - LambdaInvokePolicy: {FunctionName: !Ref BacktestFunction}

  BacktestFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/backtest
      Layers: [!Ref ModelsLayer]
      MemorySize: !If [MemoryIsAtMost1024, !Ref MaxMemoryMB, 1769] # one whole processor
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref BacktestLogs}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:Query
                - dynamodb:Scan # once, to upgrade an earlier format
                - dynamodb:PutItem
                - dynamodb:DeleteItem
                - dynamodb:ConditionCheckItem
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub "${Bucket.Arn}/market/*"
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource:
                - !Sub "${Bucket.Arn}/identity"
                - !Sub "${Bucket.Arn}/runs/*"
                - !Sub "${Bucket.Arn}/backtests/*"
            - Effect: Allow
              Action: ssm:GetParameter
              Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/canary/${AWS::StackName}/model/*"
            # Converse needs InvokeModel on the model and on the account's default project.
            # A profile may route to its model in any region.
            - Effect: Allow
              Action: bedrock:InvokeModel
              Resource:
                - !Sub "arn:${AWS::Partition}:bedrock:*::foundation-model/${BedrockModels}"
                - !Sub "arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:inference-profile/*.${BedrockModels}"
                - !Sub "arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:project/default"

  BacktestLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # ---- When something fails and nobody is watching.

  FailureQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      MessageRetentionPeriod: 1209600 # 14 days, like the inbox
      SqsManagedSseEnabled: true

  FailureQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref FailureQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt FailureQueue.Arn
            Condition:
              ArnEquals: {aws:SourceArn: !GetAtt IngestFunctionInbox.Arn}

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  # The refresh reports once a night, so these three keep their state until it reports again.
  RefreshFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "A step of the refresh failed. Its execution in Step Functions names the cause. For statements and closes, `canary --stack ${AWS::StackName} reporting status` has the next step."
      Namespace: Canary
      MetricName: RefreshFailed
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  StaleEvidenceAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The statements end more than 5 days ago. See `canary --stack ${AWS::StackName} reporting status`."
      Namespace: Canary
      MetricName: EvidenceAgeDays
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 5 # a weekend and two closed days
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  TokenExpiryAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The Flex token expires within 14 days. Make a new one, and run `canary --stack ${AWS::StackName} setup`."
      Namespace: Canary
      MetricName: TokenDaysLeft
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: LessThanOrEqualToThreshold
      Threshold: 14
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  # A refresh that dies reports nothing itself.
  RefreshStoppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An execution of the refresh failed or timed out. Its history in Step Functions has the cause.
      Metrics:
        - Id: stopped
          Expression: FILL(failed, 0) + FILL(late, 0)
        - Id: failed
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/States
              MetricName: ExecutionsFailed
              Dimensions: [{Name: StateMachineArn, Value: !Ref RefreshStateMachine}]
            Stat: Sum
            Period: 300
        - Id: late
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/States
              MetricName: ExecutionsTimedOut
              Dimensions: [{Name: StateMachineArn, Value: !Ref RefreshStateMachine}]
            Stat: Sum
            Period: 300
      EvaluationPeriods: 3 # FILL can put a zero where the newest figure is still on its way
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  FailureQueueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An inbox file or a scheduled refresh could not be handled. Its event is in the failure queue.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt FailureQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API failed five requests in five minutes. Its log has the cause.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref HttpApi}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  ApiUrl:
    Description: The web page and the API. `canary --stack NAME token` issues the token.
    Value: !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}"
  BucketName:
    Description: Files dropped under inbox/ are imported.
    Value: !Ref Bucket
  TableName:
    Description: The index of everything in the bucket.
    Value: !Ref Table
  RefreshStateMachineArn:
    Description: The nightly refresh.
    Value: !Ref RefreshStateMachine
  BacktestStateMachineArn:
    Description: Backtests. The input's id, or else the execution's name, names the backtest.
    Value: !Ref BacktestStateMachine
  FailureQueueUrl:
    Description: Events that could not be handled.
    Value: !Ref FailureQueue
  AlarmTopicArn:
    Description: Where the alarms go. Subscribe to it for more than e-mail.
    Value: !Ref AlarmTopic
